// Unstructured data directives have no partner in their own function.
void load(double *a, int *b, int n) {
#pragma omp target enter data map(to : a[0 : n]) map(alloc : b[0 : n])
}

void unload(double *a, int *b, long *c, int n) {
#pragma omp target exit data map(from : a[0 : n]) map(release : b[0 : n])
#pragma omp target exit data map(delete : c[0 : n])
}
