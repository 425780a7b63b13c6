// Regions with the same text are still separate regions, on either arm of a branch too.
// layers: kernels = 4
int bump(int x, int often) {
#pragma omp target map(tofrom : x)
  x++;
#pragma omp target map(tofrom : x)
  x++;
  if (often)
#pragma omp target map(tofrom : x)
    x++;
  else
#pragma omp target map(tofrom : x)
    x++;
  return x;
}
