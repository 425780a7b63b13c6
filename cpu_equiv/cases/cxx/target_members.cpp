// A target region in a member function maps the members that it names.
// layers: openmp = 5.0
#include <stdio.h>

struct Signal {
  int gain = 3, length = 6;
  int *samples;
  void amplify() {
#pragma omp target teams distribute parallel for map(to : gain, length) map(tofrom : samples[0 : length])
    for (int i = 0; i < length; i++) samples[i] *= gain;
  }
};

int main() {
  int cells[6] = {1, 2, 3, 4, 5, 6};
  Signal signal;
  signal.samples = cells;
  signal.amplify();
  printf("%d %d kept=%d\n", cells[0], cells[5], signal.samples == cells);
}
