void clear(int *device) {
  // layers: facts = is_device_ptr(device)
#pragma omp target is_device_ptr(device)
  device[0] = 0;
}
