// Unlisted scalars go by value, pointers as empty sections, and arrays and structs both ways.
struct range {
  int low, high;
};

long weights[16];

void weigh(float *present, int n) {
  struct range range = {2, 9};
  double factor = 1.5;
  char marks[10] = {0};
#pragma omp target
  for (int i = range.low; i < range.high && i < n; i++) {
    present[i] = factor * weights[i];
    marks[i] = 1;
  }
}
