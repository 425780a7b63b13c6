struct Link {
  Link &operator++();
  int operator*() const;
};
bool operator<(const Link &, const Link &);
void send(int);
void walk(Link first, Link last) {
#pragma omp for
  for (Link at = first; at < last; ++at) send(*at); // layers: error = operator-|invalid operands
}
