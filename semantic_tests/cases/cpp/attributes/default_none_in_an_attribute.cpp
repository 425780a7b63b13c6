void run(int forgotten) {
  [[omp::directive(parallel default(none))]]
  forgotten++; // layers: error = forgotten
}
