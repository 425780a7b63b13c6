template <class T> using Triple = T[3];
using Index = unsigned;
float pick(Index at) {
  Triple<float> weights = {1, 2, 3};
  // layers: facts = map(tofrom: weights) firstprivate(at)
#pragma omp target
  weights[at] *= 2;
  return weights[0];
}
