struct box { int size; };
void resize(struct box *box) {
  int size = 0;
  // layers: facts = shared(box)
#pragma omp parallel default(none) shared(box)
  box->size = 1;
  box->size += size;
}
