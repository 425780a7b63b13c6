namespace settings { int threads = 2, level; }
void send(int);
void run() {
#pragma omp parallel num_threads(settings::threads) firstprivate(settings::level)
  send(settings::level);
}
