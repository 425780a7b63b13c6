// Two files share a threadprivate variable and a critical name, and each has its own regions.
// layers: sources = two_files_part.c
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

extern int tickets;
#pragma omp threadprivate(tickets)
int ledger;
void deposit(void);
int sum_to(int limit);

int main(void) {
  int seen[3];
#pragma omp parallel num_threads(3)
  {
    for (int i = 0; i <= omp_get_thread_num(); i++) deposit();
#pragma omp critical(ledger)
    {
      int before = ledger;
      usleep(300);
      ledger = before + 100;
    }
    seen[omp_get_thread_num()] = tickets;
  }
  printf("ledger=%d tickets=%d %d %d sum=%d\n", ledger, seen[0], seen[1], seen[2], sum_to(10));
  return 0;
}
