// main's first declaration launches a kernel.
static int twice(int x) {
#pragma omp target map(tofrom : x)
  x *= 2;
  return x;
}

int main(void) {
  int four = twice(2), eight = twice(four);
  return eight != 8;
}
