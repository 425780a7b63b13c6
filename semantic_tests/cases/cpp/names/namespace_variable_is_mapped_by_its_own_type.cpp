namespace fine { double grid[16]; }
namespace coarse { int grid; }
void refine(int i) {
  // layers: facts = map(tofrom: grid) firstprivate(i)
#pragma omp target
  fine::grid[i] = 1;
}
