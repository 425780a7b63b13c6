/* The CUDA driver loads this through CUDA_INJECTION64_PATH. It sums the time of each kernel and of
 * all copies by CUPTI's activity records, and notes each kernel's real grid and resources.
 *
 * A process appends one line of JSON (`TraceRecord` in runner/record.py) to $LAYERS_TRACE_FILE. */
#include <cupti.h>
#include <dlfcn.h>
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
  long launches, nanoseconds, registers, shared_bytes;
  int local_bytes; /* For each thread: spilled registers, and the stack. */
  struct range teams, threads;
} kernels[MAX_KERNELS];

static int kernel_count;
static long copies, copy_bytes, copy_nanoseconds, lost;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __typeof__(cuFuncGetAttribute) *get_attribute;

static struct kernel *find_kernel(const char *name) {
  int index = 0;
  while (index < kernel_count && strcmp(kernels[index].name, name)) index++;
  if (index == MAX_KERNELS) return NULL;
  if (index == kernel_count)
    kernels[kernel_count++] = (struct kernel){.name = strdup(name), .local_bytes = -1};
  return &kernels[index];
}

/* An activity record's own field for local memory stays zero, so the driver is asked. */
static void CUPTIAPI note_launch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *details) {
  const CUpti_CallbackData *call = details;
  if (call->callbackSite != CUPTI_API_EXIT || !call->symbolName) return;
  pthread_mutex_lock(&lock);
  struct kernel *kernel = find_kernel(call->symbolName);
  pthread_mutex_unlock(&lock);
  CUfunction function = ((const cuLaunchKernel_params *)call->functionParams)->f;
  if (kernel && kernel->local_bytes < 0)
    get_attribute(&kernel->local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
}

static void add_kernel(const KernelRecord *record) {
  struct kernel *kernel = find_kernel(record->name);
  if (!kernel || record->end <= record->start) {
    lost++;
    return;
  }
  kernel->nanoseconds += record->end - record->start;
  kernel->registers = record->registersPerThread;
  kernel->shared_bytes = record->staticSharedMemory + record->dynamicSharedMemory;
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
    fprintf(file, ",\"shared_bytes\":%ld", kernels[i].shared_bytes);
    if (kernels[i].local_bytes >= 0) fprintf(file, ",\"local_bytes\":%d", kernels[i].local_bytes);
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
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  get_attribute = driver ? dlsym(driver, "cuFuncGetAttribute") : NULL;
  CUpti_SubscriberHandle subscriber;
  if (get_attribute && cuptiSubscribe(&subscriber, note_launch, NULL) == CUPTI_SUCCESS)
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  return 1;
}
