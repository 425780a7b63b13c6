void send(int);
void run(int value) {
  [[using omp: directive(task firstprivate(value) final(value > 3))]] send(value);
}
