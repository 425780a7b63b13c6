struct Body { double mass, speed; };
void push(Body &body, double force) {
  // layers: facts = map(tofrom: body) firstprivate(force)
#pragma omp target
  body.speed += force / body.mass;
}
