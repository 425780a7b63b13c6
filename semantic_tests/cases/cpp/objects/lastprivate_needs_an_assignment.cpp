struct Stamp {
  Stamp();
  Stamp &operator=(const Stamp &) = delete;
  int value;
};
void work() {
  Stamp stamp;
#pragma omp parallel for lastprivate(stamp) // layers: error = deleted
  for (int i = 0; i < 4; i++) stamp.value = i;
}
