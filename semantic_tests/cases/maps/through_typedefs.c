typedef double real;
typedef real vector[3];
typedef vector *handle;
real norm(handle source) {
  real scale = 2;
  vector v = {0};
  // layers: facts = firstprivate(scale) map(tofrom: v) map(pointer: source)
#pragma omp target
  v[0] = scale * (*source)[0];
  return v[0];
}
