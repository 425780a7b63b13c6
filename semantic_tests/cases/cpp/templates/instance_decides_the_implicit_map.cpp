template <class T> void store(T value, int (&out)[2]) {
#pragma omp target
  out[0] = value;
}
void run(int (&out)[2]) { store(3L, out); }
