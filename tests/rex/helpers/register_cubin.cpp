// Stands in for the helper that registers the device image when a program starts.
#include "rex_kmp.h"
#include <stdio.h>

extern __tgt_offload_entry __start_omp_offloading_entries[], __stop_omp_offloading_entries[];
extern "C" void __tgt_register_lib(void *);

static char bytes[1 << 22];
static struct {
  void *start, *end, *first, *last;
} image = {bytes, bytes, __start_omp_offloading_entries, __stop_omp_offloading_entries};
static struct {
  int count;
  void *images, *first, *last;
} library = {1, &image, __start_omp_offloading_entries, __stop_omp_offloading_entries};

__attribute__((constructor)) static void register_image() {
  FILE *file = fopen("rex_lib_nvidia.cubin", "rb");
  image.end = bytes + fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  __tgt_register_lib(&library);
}
