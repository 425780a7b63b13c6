#pragma omp declare target
int resident;
#pragma omp end declare target
void store(int value) {
  // layers: facts = firstprivate(value)
#pragma omp target
  resident = value;
}
