struct Mesh {
  int cells[8];
  void clear(int value);
};
void Mesh::clear(int value) {
  // layers: facts = firstprivate(value)
#pragma omp parallel for default(none) firstprivate(value)
  for (int i = 0; i < 8; i++) cells[i] = value;
}
