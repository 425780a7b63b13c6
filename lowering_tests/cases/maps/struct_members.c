// Members are mapped on their own, and a pointer member with what it points at.
struct mesh {
  int count;
  float scale[4];
  double *nodes;
};

void stretch(struct mesh mesh) {
#pragma omp target map(to : mesh.count, mesh.scale[1 : 2]) map(tofrom : mesh.nodes[0 : mesh.count])
  for (int i = 0; i < mesh.count; i++) mesh.nodes[i] *= mesh.scale[1];
}
