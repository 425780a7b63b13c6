// A structured block has one entry and one exit, whatever loops and switches stand around it.
void work(int n) {
  while (n--) {
#pragma omp task
    if (n) break; // layers: error = branch|break
  }
  do {
#pragma omp parallel
    switch (n) { case 1: continue; } // layers: error = branch|continue
  } while (n--);
  switch (n) {
  case 0:
#pragma omp single
    { break; } // layers: error = branch|break
  }
}
