void work(int *a, int choice) {
  if (choice == 0)
#pragma omp atomic
    a[0]++;
  else if (choice == 1)
#pragma omp atomic
    a[1]++;
  else
#pragma omp atomic
    a[2]++;
}
