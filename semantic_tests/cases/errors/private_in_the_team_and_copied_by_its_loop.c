// What a worksharing construct copies or combines must be shared in its team.
void work(int first, int last) {
#pragma omp parallel firstprivate(first) reduction(+ : last)
  {
#pragma omp single firstprivate(first) // layers: error = shared|private
    first++;
#pragma omp for lastprivate(last) // layers: error = shared|private
    for (int i = 0; i < 4; i++) last = i;
  }
}
