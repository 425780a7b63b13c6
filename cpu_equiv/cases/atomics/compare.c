// Conditional updates keep a maximum or a minimum, or swap only on a match.
#include <stdio.h>

int main(void) {
  int high = -5, low = 500, top = -5, bottom = 500, state = 3;
  double peak = -1;
#pragma omp parallel for
  for (int i = 0; i < 40; i++) {
    int value = i * 17 % 41 + 1;
#pragma omp atomic compare
    if (high < value) { high = value; }
#pragma omp atomic compare
    if (value < low) { low = value; }
#pragma omp atomic compare
    top = value > top ? value : top;
#pragma omp atomic compare
    bottom = bottom > value ? value : bottom;
    double half = value / 2.0;
#pragma omp atomic compare
    if (peak < half) { peak = half; }
  }
  printf("%d %d %d %d %g\n", high, low, top, bottom, peak);
#pragma omp atomic compare
  if (state == 4) { state = 10; }
  printf("%d", state);
#pragma omp atomic compare
  state = state == 3 ? 20 : state;
  printf(" %d\n", state);
  return 0;
}
