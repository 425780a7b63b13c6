#define OMP(text) _Pragma(#text)
int work(int n) {
  int sum = 0;
  OMP(omp parallel for reduction(+ : sum))
  for (int i = 0; i < n; i++) sum += i;
  return sum;
}
