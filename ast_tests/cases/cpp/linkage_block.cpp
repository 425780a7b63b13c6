extern "C" {
void fence(int *flag) {
  *flag = 1;
#pragma omp flush
}
}
