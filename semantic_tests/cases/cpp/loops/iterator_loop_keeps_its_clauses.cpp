struct Iterator {
  int *at;
  int &operator*() const;
  Iterator &operator++();
  Iterator &operator+=(long);
};
long operator-(const Iterator &, const Iterator &);
bool operator<(const Iterator &, const Iterator &);
Iterator operator+(const Iterator &, long);
int sum(Iterator first, Iterator last) {
  int total = 0;
  // layers: facts = reduction(total) schedule(dynamic, 2)
#pragma omp parallel for reduction(+ : total) schedule(dynamic, 2)
  for (Iterator it = first; it < last; ++it) total += *it;
  return total;
}
