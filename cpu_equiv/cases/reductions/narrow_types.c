// Narrow and boolean items wrap or saturate in their own type.
#include <stdio.h>

int main(void) {
  unsigned char wrapped = 200;
  short small = -3;
  _Bool every = 1, some = 0;
  unsigned long long huge = 1ULL << 63;
  char letter = 'a';
#pragma omp parallel for num_threads(3) reduction(+ : wrapped, huge) reduction(* : small) \
    reduction(&& : every) reduction(|| : some) reduction(max : letter)
  for (int i = 0; i < 6; i++) {
    wrapped += 50, huge += 1ULL << 40, small *= -2;
    every = every && i < 6, some = some || i == 4;
    if ('a' + i > letter) letter = 'a' + i;
  }
  printf("%d %d %d %d %llx %c\n", wrapped, small, every, some, huge, letter);
  return 0;
}
