// Sizes include padding.
struct particle {
  char kind;
  double mass;
  short cell[3];
};

union word {
  char bytes[5];
  int number;
};

void weigh(struct particle *particles, int n, union word tag) {
#pragma omp target teams distribute parallel for map(tofrom : particles[1 : n]) map(to : tag)
  for (int i = 1; i <= n; i++) particles[i].mass += tag.number;
}
