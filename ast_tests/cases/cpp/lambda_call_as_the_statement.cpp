void send(int);
void run(int value) {
#pragma omp task firstprivate(value)
  [value] { send(value); }();
#pragma omp taskwait
}
