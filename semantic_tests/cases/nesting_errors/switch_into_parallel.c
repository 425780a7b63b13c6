void work(int n) {
  // layers: error = switch|entry
  switch (n) { _Pragma("omp parallel") { case 1:; } }
}
