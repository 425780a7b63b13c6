/* Stands in for the header of REX's output before 2026: the runtime's own declarations. */
#include <stddef.h>
#include <stdint.h>

struct __tgt_offload_entry {
  void *address;
  char *name;
  size_t size;
  int32_t flags, reserved;
};

#ifdef __cplusplus
extern "C" {
#endif
void __kmpc_fork_call(void *, int, void *, ...);
int __tgt_target_teams(int64_t, void *, int32_t, void **, void **, int64_t *, int64_t *, int32_t,
                       int32_t);
void __tgt_target_data_begin(int64_t, int32_t, void **, void **, int64_t *, int64_t *);
void __tgt_target_data_end(int64_t, int32_t, void **, void **, int64_t *, int64_t *);
void __tgt_target_data_update(int64_t, int32_t, void **, void **, int64_t *, int64_t *);
#ifdef __cplusplus
}
#endif
