enum class Mode { fast, exact };
int choose(Mode mode) {
  int result[1];
  // layers: facts = firstprivate(mode)
#pragma omp target
  result[0] = mode == Mode::fast;
  return result[0];
}
