// A task reaches members through `this`, so it sees a change made after its creation.
#include <stdio.h>

struct Account {
  int balance = 1, seen = 0;
  void run() {
    int order = 0;
#pragma omp task depend(out : order)
    balance = 70;
#pragma omp task depend(in : order)
    seen = this->balance + 1;
#pragma omp taskwait
  }
};

int main() {
  Account account;
#pragma omp parallel
#pragma omp single
  account.run();
  printf("%d %d\n", account.balance, account.seen);
}
