// Members of a plain object are mapped at their own offsets.
// layers: kernels = 1
struct Body {
  char kind;
  double mass;
  float position[3];
  double weight() const { return mass * 9.81; }
};

void move(Body &body) {
#pragma omp target map(to : body.mass) map(tofrom : body.position[1 : 2])
  body.position[1] += body.mass;
}
