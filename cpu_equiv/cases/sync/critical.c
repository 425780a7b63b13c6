// Regions of one name exclude each other, across functions; regions of different names nest.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static int plain, named;

static void slowly_increment(int *counter) {
  int before = *counter;
  usleep(300);
  *counter = before + 1;
}

static void elsewhere(void) {
#pragma omp critical(ledger)
  slowly_increment(&named);
#pragma omp critical
  slowly_increment(&plain);
}

int main(void) {
  int nested = 0;
#pragma omp parallel num_threads(4)
  {
    if (omp_get_thread_num() % 2) elsewhere();
#pragma omp critical(ledger)
    slowly_increment(&named);
#pragma omp critical
    slowly_increment(&plain);
#pragma omp critical(outer) hint(omp_sync_hint_contended)
#pragma omp critical(inner)
#pragma omp critical
    slowly_increment(&nested);
  }
  printf("plain=%d named=%d nested=%d\n", plain, named, nested);
  return 0;
}
