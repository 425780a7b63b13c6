// Each variable has a type that its clause doesn't take.
struct pair { int low, high; };
typedef const int fixed;
void work(struct pair pair, float real, int *pointer, _Complex double both) {
  int array[4] = {0};
  volatile fixed limit = 4;
#pragma omp simd linear(pair) // layers: error = linear
  for (int i = 0; i < 4; i++) {}
#pragma omp simd linear(array) // layers: error = linear
  for (int i = 0; i < 4; i++) {}
#pragma omp parallel reduction(^ : real) // layers: error = reduction|operands
  {}
#pragma omp parallel reduction(min : both) // layers: error = reduction
  {}
#pragma omp parallel reduction(max : pair) // layers: error = reduction
  {}
#pragma omp parallel private(limit) // layers: error = const
  {}
#pragma omp target is_device_ptr(pair) // layers: error = pointer
  {}
#pragma omp target map(pair[0:1]) // layers: error = array|pointer
  {}
}
