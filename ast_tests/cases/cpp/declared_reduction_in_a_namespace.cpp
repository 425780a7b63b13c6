namespace stats {
struct Peak { int value; };
#pragma omp declare reduction(higher : Peak : omp_out.value |= omp_in.value)
int scan(const int *samples) {
  Peak peak{0};
#pragma omp parallel for reduction(higher : peak)
  for (int i = 0; i < 8; i++) peak.value |= samples[i];
  return peak.value;
}
}
