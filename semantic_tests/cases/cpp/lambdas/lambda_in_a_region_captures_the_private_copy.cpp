void send(int);
void run(int own, int common) {
  // layers: facts = firstprivate(own) shared(common)
#pragma omp parallel firstprivate(own)
  {
    send(common + own);
    [&] { send(own); }();
  }
}
