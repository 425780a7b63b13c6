void choose(int y) {
#pragma omp metadirective when(device={arch(nvptx)}: parallel)
  y++;
}
