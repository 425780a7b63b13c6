/* A comment stands at each place where lowering cuts the text. */
void fill(int *a, int n) { // After the function's brace.
  // Before the data directive.
#pragma omp target data map(from : a[0 : n])
  // Between the directive and its block.
  { // After the block's brace.
    // Before the target directive.
#pragma omp target teams distribute parallel for
    // Between the directive and its loop.
    for (int i = 0; i < n; i++) {
      // First in the kernel.
      a[i] = i; /* Second in the kernel. */
      // Last in the kernel.
    }
    // After the loop.
  } // After the block.
  // Last in the function.
}
// Last in the file.
