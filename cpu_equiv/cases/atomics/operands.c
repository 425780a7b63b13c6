// The arithmetic happens in the operands' common type, and the expression is evaluated once.
#include <stdio.h>

struct account { char tag; float balance; long history[3]; };
static int calls;

static int next(void) { return ++calls; }

int main(void) {
  struct account account = {'a', 1.5f, {1, 2, 3}}, *link = &account;
  int whole = 7, truncated = 0, *pointer = &whole;
  unsigned char byte = 250;
  long double extended = 1;
  double converted = 0;
#pragma omp atomic
  whole *= 1.5;
#pragma omp atomic
  byte += 10;
#pragma omp atomic
  link->balance /= 4;
#pragma omp atomic
  account.history[whole - 8] += next();
#pragma omp atomic
  *pointer -= next();
#pragma omp atomic
  extended += 0.25;
#pragma omp atomic write release
  account.tag = 'a' + next();
#pragma omp atomic read acquire
  converted = whole;
#pragma omp atomic write
  truncated = 3.75;
  printf("%d %d %g %ld %Lg %c %g %d calls=%d\n", whole, byte, account.balance, account.history[2], extended, account.tag, converted, truncated, calls);
  return 0;
}
