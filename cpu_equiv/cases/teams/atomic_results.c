// In a kernel, a comparing atomic has one winner, and locks and `ordered` exclude.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int owner = -1, winners = 0, guarded = 0;
  unsigned chain = 1;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(4) map(owner) \
    reduction(+ : winners)
  for (int i = 0; i < 24; i++) {
    int won;
#pragma omp atomic compare capture
    { won = owner == -1; if (won) { owner = i; } }
    if (won) winners++;
  }
#pragma omp target map(guarded, chain)
  {
    omp_lock_t lock;
    int count = 0;
    omp_init_lock(&lock);
#pragma omp parallel for num_threads(4) ordered schedule(static, 1)
    for (int i = 0; i < 10; i++) {
      omp_set_lock(&lock);
      count += i;
      omp_unset_lock(&lock);
#pragma omp ordered
      chain = 3 * chain + i;
    }
    omp_destroy_lock(&lock);
    guarded = count;
  }
  printf("%d %d %d %u\n", winners, owner >= 0, guarded, chain);
  return 0;
}
