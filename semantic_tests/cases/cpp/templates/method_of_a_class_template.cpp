template <class T, int Size> struct Buffer {
  void fill(T *cells, T value) {
    // layers: facts = map(from: cells) firstprivate(value)
#pragma omp target map(from : cells[0 : Size]) firstprivate(value)
    for (int i = 0; i < Size; i++) cells[i] = value;
  }
};
void run(double *cells) { Buffer<double, 8>().fill(cells, 1); }
