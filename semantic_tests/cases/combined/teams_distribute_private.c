void run(void) {
  int out[8], scratch, i;
  // layers: facts = distribute private(scratch, i)
  // layers: facts = target map(tofrom: out)
#pragma omp target teams distribute private(scratch)
  for (i = 0; i < 8; i++) out[i] = scratch = i;
}
