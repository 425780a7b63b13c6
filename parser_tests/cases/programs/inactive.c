// Only active directives are parsed, so the invalid ones here are no errors.
void count(int *counter) {
#if 0
#pragma omp parallel no_such_clause
#endif
  // #pragma omp barrier nowait
  /*
#pragma omp for schedule(fastest)
  */
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
#else
#pragma omp paralel
#endif
  {
#pragma omp atomic
    *counter += 1;
  }
}

const char *quoted = "#pragma omp single copyprivate()";
