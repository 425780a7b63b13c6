// use_device_ptr adds to the region's arrays without changing its maps.
void through_address(int *a, int n) {
#pragma omp target data map(tofrom : a[0 : n])
#pragma omp target data use_device_ptr(a)
  {
#pragma omp target is_device_ptr(a)
    a[0] = n;
  }
}
