// Members decide the team, the condition and the chunks, and tasks depend on a member.
struct Solver {
  int threads, chunk, size;
  double *values;
  double norm;

  void measure(long &visits) {
    double sum = 0;
#pragma omp parallel num_threads(threads) if (size > 1000) proc_bind(spread)
    {
#pragma omp for schedule(guided, chunk) reduction(+ : sum)
      for (int i = 0; i < size; i++) sum += values[i];
#pragma omp atomic
      visits++;
    }
#pragma omp task depend(out : norm)
    norm = sum;
#pragma omp taskwait
  }
};

void use(Solver &solver, long &visits) { solver.measure(visits); }
