struct Iterator {
  int *at;
  int &operator*() const;
  Iterator &operator++();
  Iterator &operator+=(long);
};
long operator-(const Iterator &, const Iterator &);
bool operator!=(const Iterator &, const Iterator &);
Iterator operator+(const Iterator &, long);
void clear(Iterator first, Iterator last) {
#pragma omp for nowait
  for (Iterator it = first; it != last; ++it) *it = 0;
}
