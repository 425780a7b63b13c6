// Sections end with a barrier, and a task's constructs move with it.
void pipeline(int *a) {
#pragma omp parallel
  {
#pragma omp sections
    {
#pragma omp section
      a[0] = 1;
#pragma omp section
      a[1] = 2;
    }
#pragma omp single
    {
#pragma omp task
      {
#pragma omp critical
        a[2] = a[0] + a[1];
      }
#pragma omp taskwait
    }
  }
}
