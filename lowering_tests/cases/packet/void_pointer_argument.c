// A user's `void *` is no second hidden parameter.
int is_null(void *handle, void *other) {
  int answer;
#pragma omp target is_device_ptr(handle, other) map(from : answer)
  answer = handle == 0 && other == 0;
  return answer;
}
