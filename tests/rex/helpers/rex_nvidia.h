/* Stands in for the header of REX's kernels. Like that one, it declares no reduction. */
static __device__ int getCUDABlockThreadCount(int) { return blockDim.x * gridDim.x; }
static __device__ int getLoopIndexFromCUDAVariables(int) {
  return blockDim.x * blockIdx.x + threadIdx.x;
}

static __device__ void XOMP_static_sched_init(int first, int, int step, int chunk, int threads,
                                              int thread, int *span, int *next, int *stride) {
  *span = chunk * step;
  *next = first + thread * *span;
  *stride = threads * *span;
}

static __device__ int XOMP_static_sched_next(int *next, int last, int step, int stride, int span,
                                             int, int, int *lower, int *upper) {
  *lower = *next;
  *upper = *next + span - step < last ? *next + span - step : last;
  *next += stride;
  return *lower <= last;
}
