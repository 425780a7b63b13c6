double limit[4];
namespace tuning { int limit = 3; }
int clamp() {
  using tuning::limit;
  int seen[1];
  // layers: facts = firstprivate(limit) map(tofrom: seen)
#pragma omp target
  seen[0] = limit;
  return seen[0];
}
