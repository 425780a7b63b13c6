void work(void) {
#pragma omp critical
  goto done; // layers: error = branch|label|jump
done:;
}
