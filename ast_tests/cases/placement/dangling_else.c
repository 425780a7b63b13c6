// The `else` belongs to the inner `if`, so the critical section is inside the task.
void work(int *a, int outer, int inner) {
  if (outer)
#pragma omp task
    if (inner)
      a[0] = 1;
    else
#pragma omp critical
      a[1] = 2;
}
