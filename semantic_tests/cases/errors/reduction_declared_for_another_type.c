#pragma omp declare reduction(merge : int : omp_out += omp_in)
struct pair { int a, b; } total;
void work(void) {
#pragma omp parallel reduction(merge : total) // layers: error = reduction
  total.a++;
}
