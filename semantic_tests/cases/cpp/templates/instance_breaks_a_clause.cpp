template <class T> void work() {
  T value = 1;
#pragma omp parallel private(value) // layers: error = const
  (void)value;
}
void run() { work<const int>(); }
