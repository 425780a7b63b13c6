// Every kind of C statement keeps its meaning in a kernel.
#include <stdio.h>

enum step { FIRST = 1, SECOND, LAST = SECOND + 5 };

static int classify(int value) {
  static const short bonus[] = {10, 20, 30};
  int result = 0;
  switch (value) {
  case FIRST: result += 1;
  case SECOND: result += bonus[value]; break;
  case LAST: goto done;
  default: result = -value;
  }
  int doubled = 2 * result;
  result = doubled;
done:
  return result;
}

int main(void) {
  int out[8];
#pragma omp target teams distribute parallel for map(from : out) num_teams(2)
  for (int i = 0; i < 8; i++) {
    int rest = 3 * i, steps = 0;
    while (rest > 1) {
      if (rest % 2) rest--;
      else if (++steps == 3) break;
      else rest /= 2;
    }
    do steps += 10;
    while (steps < 5 * i);
    enum step step = i;
    step++;
    out[i] = 1000 * steps + classify(step - 1);
  }
  for (int i = 0; i < 8; i++) printf("%d%c", out[i], i < 7 ? ' ' : '\n');
  return 0;
}
