// An inner directive's subscripts, bounds and steps are uses too.
int a[8], *p;
void work(int first, int index, int offset, int step) {
#pragma omp parallel default(none) shared(a, p)
  {
#pragma omp task depend(in : a[first:2]) // layers: error = first
    {}
#pragma omp task depend(in : p[index]) // layers: error = index
    {}
#pragma omp task depend(in : *(p + offset)) // layers: error = offset
    {}
#pragma omp task depend(iterator(i = 0 : 8 : step), in : a[i]) // layers: error = step
    {}
  }
}
