void run(int *flag) {
  [[omp::directive(parallel, num_threads(2))]] *flag = 1;
}
