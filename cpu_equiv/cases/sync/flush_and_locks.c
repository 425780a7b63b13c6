// A flag guarded by flushes hands data over, and the runtime's locks work on shared variables.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int data = 0, ready = 0, received = 0, guarded = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
      usleep(1000);
      data = 42;
#pragma omp flush
#pragma omp atomic write
      ready = 1;
#pragma omp flush(ready)
    } else {
      for (int flag = 0; !flag; usleep(50)) {
#pragma omp atomic read
        flag = ready;
      }
#pragma omp flush acquire
      received = data;
    }
    omp_set_lock(&lock);
    int before = guarded;
    usleep(300);
    guarded = before + 1;
    omp_unset_lock(&lock);
  }
  omp_destroy_lock(&lock);
  printf("received=%d guarded=%d\n", received, guarded);
  return 0;
}
