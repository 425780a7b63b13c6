int work(int n) {
  int sum = 0, product = 1, all = 1, bits = 0, least = n;
#pragma omp parallel reduction(+ : sum) reduction(* : product) reduction(&& : all) reduction(^ : bits) reduction(min : least)
  sum = product = all = bits = least = n;
  return sum + product + all + bits + least;
}
