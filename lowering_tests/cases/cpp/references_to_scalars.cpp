// A reference is mapped as what it refers to: by value if unlisted, and by address if listed.
// layers: kernels = 1
void accumulate(const int &step, double &total, long &calls) {
  int local = 4;
  int &alias = local;
#pragma omp target map(tofrom : total) map(from : calls)
  {
    total += step * alias;
    calls = 1;
  }
}
