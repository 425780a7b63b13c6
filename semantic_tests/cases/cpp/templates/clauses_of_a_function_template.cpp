template <class T> T dot(const T *left, const T *right, int n) {
  T sum = 0;
  // layers: facts = reduction(sum) firstprivate(n)
#pragma omp parallel for reduction(+ : sum) firstprivate(n) shared(left, right)
  for (int i = 0; i < n; i++) sum += left[i] * right[i];
  return sum;
}
float run(const float *v) { return dot(v, v, 4); }
