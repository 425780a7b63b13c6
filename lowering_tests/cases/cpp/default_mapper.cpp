// With a mapper, the object's own row keeps the direction and the size of its clause.
// layers: kernels = 1
struct Vector {
  int n;
  double *data;
};
#pragma omp declare mapper(Vector v) map(v, v.data[0 : v.n])

void scale(Vector &vector, Vector *others, int count) {
#pragma omp target map(tofrom : vector) map(to : others[0 : count])
  vector.data[0] *= others[0].data[0];
}
