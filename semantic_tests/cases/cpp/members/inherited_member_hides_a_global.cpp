int depth;
struct Base { double depth[4]; };
struct Derived : Base { void fill(double level); };
void Derived::fill(double level) {
  // layers: facts = firstprivate(level)
#pragma omp target
  depth[0] = level;
}
