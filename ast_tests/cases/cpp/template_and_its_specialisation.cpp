void send(int);
template <int Mode> void step() {
#pragma omp task untied
  send(Mode);
}
template <> void step<0>() {
#pragma omp critical
  send(-1);
}
void run() {
  step<0>();
  step<1>();
}
