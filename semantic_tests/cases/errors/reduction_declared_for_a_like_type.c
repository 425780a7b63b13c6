// A declared reduction serves only its own type.
struct pair { int low, high; };
struct span { int low, high; };
#pragma omp declare reduction(merge : struct pair : omp_out.low += omp_in.low)
#pragma omp declare reduction(merge : int : omp_out += omp_in)
#pragma omp declare reduction(later : int *: omp_out = omp_in)
void work(struct span span, unsigned count, long wide, int **table, int (*rows)[2]) {
  {
#pragma omp declare reduction(merge : long : omp_out += omp_in)
  }
#pragma omp parallel reduction(merge : span) // layers: error = reduction
  {}
#pragma omp parallel reduction(merge : count) // layers: error = reduction
  {}
#pragma omp parallel reduction(merge : wide) // layers: error = reduction
  {}
#pragma omp parallel reduction(later : table) // layers: error = reduction
  {}
#pragma omp parallel reduction(later : rows) // layers: error = reduction
  {}
}
