enum mode { FAST, SLOW };
void run(int count, double ratio, char letter, enum mode mode) {
  // layers: facts = firstprivate(count, ratio, letter, mode)
#pragma omp target
  ratio += count + letter + mode;
}
