/* The part of CUDA's host API that REX's helper files mention beside their device functions.

   A cubin holds no host code, so nothing can call these: they only have to compile. */
#ifndef LAYERS_CUDA_RUNTIME_H
#define LAYERS_CUDA_RUNTIME_H
#pragma GCC system_header

#include <stddef.h>

typedef enum cudaError { cudaSuccess = 0, cudaErrorNoDevice = 100 } cudaError_t;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
};

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int major, minor, multiProcessorCount, maxThreadsPerMultiProcessor;
};

#define LAYERS_HOST_ONLY(name)                                                                    \
  template <class... Arguments> static cudaError_t name(Arguments...) { return cudaErrorNoDevice; }
LAYERS_HOST_ONLY(cudaSetDevice) LAYERS_HOST_ONLY(cudaGetDevice) LAYERS_HOST_ONLY(cudaGetDeviceCount)
LAYERS_HOST_ONLY(cudaGetDeviceProperties) LAYERS_HOST_ONLY(cudaDeviceSynchronize)
LAYERS_HOST_ONLY(cudaMalloc) LAYERS_HOST_ONLY(cudaMallocHost) LAYERS_HOST_ONLY(cudaMemcpy)
LAYERS_HOST_ONLY(cudaMemset) LAYERS_HOST_ONLY(cudaFree) LAYERS_HOST_ONLY(cudaFreeHost)
LAYERS_HOST_ONLY(cudaGetLastError)

static inline const char *cudaGetErrorString(cudaError_t) { return "no CUDA device"; }

#endif
