// A variable's entry is no kernel's.
// layers: kernels = 1
#pragma omp declare target
int table[4] = {1, 2, 3, 4};
#pragma omp end declare target

int look_up(int index) {
  int found;
  table[0] = 7;
#pragma omp target update to(table[0 : 1])
#pragma omp target map(from : found)
  found = table[index];
  return found;
}
