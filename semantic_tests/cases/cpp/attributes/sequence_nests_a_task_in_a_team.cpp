void send(int, int);
void run(int common, int own) {
  // layers: facts = task shared(common) firstprivate(own)
  [[omp::sequence(directive(parallel firstprivate(own)), directive(task))]]
  send(common, own);
}
