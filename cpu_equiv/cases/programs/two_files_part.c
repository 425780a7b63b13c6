// The second file of two_files.c.
#include <unistd.h>

int tickets = 10;
#pragma omp threadprivate(tickets)
extern int ledger;

void deposit(void) {
  tickets++;
#pragma omp critical(ledger)
  {
    int before = ledger;
    usleep(300);
    ledger = before + 1;
  }
}

int sum_to(int limit) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 1; i <= limit; i++) sum += i;
  return sum;
}
