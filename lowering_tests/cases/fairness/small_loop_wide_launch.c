// The trip count would justify a narrower launch, but the clauses forbid it.
void tiny(float *a) {
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024) map(from : a[0 : 10])
  for (int i = 0; i < 10; i++) a[i] = i;
}
