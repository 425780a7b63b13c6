void use(int);
void spawn(int parameter) {
  int local = 1, array[2] = {1, 2};
  // layers: facts = firstprivate(parameter, local, array)
#pragma omp task
  use(parameter + local + array[1]);
}
