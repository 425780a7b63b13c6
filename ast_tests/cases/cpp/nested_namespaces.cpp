namespace solver::detail {
int sweeps;
void sweep() {
#pragma omp parallel num_threads(2)
#pragma omp single nowait
  sweeps++;
}
}
