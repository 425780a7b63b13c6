void work(int *a) {
#pragma omp parallel /* A comment joins lines
                        without a backslash. */ num_threads(2)
  a[0] = 1;
}
