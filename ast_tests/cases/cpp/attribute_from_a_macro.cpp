#define IN_PARALLEL(threads) [[omp::directive(parallel num_threads(threads))]]
void send(const char *);
void run() {
  IN_PARALLEL(3) send("[[omp::directive(task)]] in a string is no directive");
}
