// main has no statement of its own to stand before, and is defined before its helper.
int work(void);
int main(void) { return work(); }

int work(void) {
  int status = 1;
#pragma omp target map(from : status)
  status = 0;
  return status;
}
