// A false condition keeps a region, with its data-sharing clauses, on the host.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int shared = omp_get_num_devices() == 0, device = omp_get_default_device();
  for (int offload = 0; offload < 2; offload++) {
    int on_host = -1, copy = 5, sum = 0, kept[1] = {1};
#pragma omp target if (offload) device(device) map(from : on_host) map(to : kept)
    on_host = omp_is_initial_device(), copy++, kept[0] = 2;
    printf("if(%d): right place=%d copy=%d\n", offload, shared || on_host == !offload, copy);
    printf("right memory=%d\n", shared || kept[0] == 2 - offload);
#pragma omp target teams distribute parallel for if (target : offload) reduction(+ : sum) map(tofrom : sum)
    for (int i = 0; i < 10; i++) sum += i;
#pragma omp target data map(to : kept) if (offload) device(device)
    printf("sum=%d mapped=%d\n", sum, shared || omp_target_is_present(kept, device) == offload);
#pragma omp target enter data map(to : kept) if (offload)
    printf("entered=%d\n", shared || omp_target_is_present(kept, device) == offload);
#pragma omp target exit data map(release : kept) if (offload)
  }
  return 0;
}
