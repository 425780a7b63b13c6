void work(int sum) {
#pragma omp parallel
  {
    // layers: error = scan
#pragma omp scan inclusive(sum)
  }
}
