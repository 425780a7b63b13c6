struct Counter {
  int hits;
  void add(int step) {
    // layers: facts = shared(step)
#pragma omp parallel
    {
#pragma omp atomic
      hits += step;
    }
  }
};
void run(Counter &counter) { counter.add(2); }
