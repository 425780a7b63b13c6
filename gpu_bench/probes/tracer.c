/* The CUDA driver loads this through CUDA_INJECTION64_PATH. It sums the time of each kernel and of
 * all copies by CUPTI's activity records, and notes the grids that really ran.
 *
 * A process appends one line of JSON (`Trace` in runner/record.py) to $LAYERS_TRACE_FILE. */
#include <cupti.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

#define MAX_KERNELS 4096
#define BUFFER_BYTES (8 << 20)

/* Later versions of these two records only add fields at the end. */
typedef CUpti_ActivityKernel9 KernelRecord;
typedef CUpti_ActivityMemcpy5 CopyRecord;

static struct kernel {
  char *name;
  long launches, nanoseconds, registers;
  struct range teams, threads;
} kernels[MAX_KERNELS];

static int kernel_count;
static long copies, copy_bytes, copy_nanoseconds, lost;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void add_kernel(const KernelRecord *record) {
  int index = 0;
  while (index < kernel_count && strcmp(kernels[index].name, record->name)) index++;
  if (index == MAX_KERNELS || record->end <= record->start) {
    lost++;
    return;
  }
  struct kernel *kernel = &kernels[index];
  if (index == kernel_count) kernels[kernel_count++].name = strdup(record->name);
  kernel->nanoseconds += record->end - record->start;
  kernel->registers = record->registersPerThread;
  widen(&kernel->teams, kernel->launches, (long)record->gridX * record->gridY * record->gridZ);
  widen(&kernel->threads, kernel->launches++, record->blockX * record->blockY * record->blockZ);
}

static void add_copy(const CopyRecord *record) {
  copies++;
  copy_bytes += record->bytes;
  copy_nanoseconds += record->end - record->start;
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
  *buffer = aligned_alloc(8, *size = BUFFER_BYTES);
  *most_records = 0;
}

static void CUPTIAPI read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled) {
  pthread_mutex_lock(&lock);
  CUpti_Activity *record = NULL;
  while (cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) add_kernel((KernelRecord *)record);
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) add_copy((CopyRecord *)record);
  }
  size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  lost += dropped;
  pthread_mutex_unlock(&lock);
  free(buffer);
}

static void write_report(void) {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const char *path = getenv("LAYERS_TRACE_FILE");
  FILE *file = path ? fopen(path, "a") : NULL;
  if (!file) return;
  fprintf(file, "{\"copies\":%ld,\"copy_bytes\":%ld,\"copy_nanoseconds\":%ld,\"lost\":%ld", copies,
          copy_bytes, copy_nanoseconds, lost);
  fputs(",\"kernels\":[", file);
  for (int i = 0; i < kernel_count; i++) {
    fprintf(file, "%s{\"name\":", i ? "," : "");
    write_string(file, kernels[i].name);
    fprintf(file, ",\"launches\":%ld,\"nanoseconds\":%ld,\"registers\":%ld", kernels[i].launches,
            kernels[i].nanoseconds, kernels[i].registers);
    write_range(file, "teams", kernels[i].teams);
    write_range(file, "threads", kernels[i].threads);
    fputc('}', file);
  }
  fputs("]}\n", file);
  fclose(file);
}

/* If CUPTI refuses, no report is written, and the row says that it has no trace. */
int InitializeInjection(void) {
  if (cuptiActivityRegisterCallbacks(lend_buffer, read_buffer) == CUPTI_SUCCESS &&
      cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
      cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) == CUPTI_SUCCESS)
    atexit(write_report);
  return 1;
}
