struct flags { unsigned ready : 1; } flags;
void work(void) {
#pragma omp target map(flags.ready) // layers: error = bit.field
  {}
}
