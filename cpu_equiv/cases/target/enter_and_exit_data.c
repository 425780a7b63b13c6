// Mappings are counted: only the last exit copies back, and delete ends them at once.
#include <omp.h>
#include <stdio.h>

static int values[3] = {1, 2, 3};

static int is_present(void) { return omp_target_is_present(values, omp_get_default_device()); }

int main(void) {
  int shared = omp_get_num_devices() == 0;
#pragma omp target enter data map(to : values)
#pragma omp target enter data map(alloc : values)
#pragma omp target enter data map(to : values)
#pragma omp target
  values[2] += 10;
#pragma omp target exit data map(release : values)
#pragma omp target exit data map(from : values)
  printf("held back: %d, present: %d\n", shared || values[2] == 3, is_present());
#pragma omp target exit data map(from : values)
  printf("value: %d, gone: %d\n", values[2], shared || !is_present());
#pragma omp target enter data map(to : values[0 : 3])
#pragma omp target enter data map(to : values[0 : 3])
#pragma omp target
  values[0] = 50;
#pragma omp target exit data map(delete : values[0 : 3])
  printf("deleted: %d, not copied: %d\n", shared || !is_present(), shared || values[0] == 1);
  return 0;
}
