// Sections of members are mapped through `this`, with the bounds that other members give.
// layers: kernels = 1
struct Wave {
  double damping;
  double *height;
  int cells, first;
  float weights[6];

  void step() {
#pragma omp target teams distribute parallel for map(tofrom : height[first : cells]) \
    map(to : weights[1 : 4], first, cells)
    for (int i = first; i < first + cells; i++) height[i] *= weights[1 + i % 4];
  }
};

void advance(Wave &wave) { wave.step(); }
