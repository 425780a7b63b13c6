const char *work(void) {
#pragma omp taskyield
  return "\n#pragma omp parallel\n_Pragma(\"omp barrier\")";
}
