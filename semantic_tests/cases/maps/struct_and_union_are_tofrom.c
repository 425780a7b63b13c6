struct pair { int left, right; };
union word { int number; float real; };
int swap(struct pair pair) {
  union word word = {0};
  // layers: facts = map(tofrom: pair, word)
#pragma omp target
  word.number = pair.left = pair.right;
  return word.number;
}
