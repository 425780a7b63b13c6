void work(int n) {
#pragma omp target is_device_ptr(n) // layers: error = pointer
  {}
}
