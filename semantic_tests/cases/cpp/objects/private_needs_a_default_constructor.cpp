struct Handle {
  explicit Handle(int);
  void touch();
};
void work(Handle handle) {
#pragma omp parallel private(handle) // layers: error = constructor|no matching function
  handle.touch();
}
