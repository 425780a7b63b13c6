// `_Pragma` makes a directive, also from within a macro.
#define PRAGMA(text) _Pragma(#text)
#define TEAM(size) PRAGMA(omp parallel num_threads(size))

void count(int *counter) {
  TEAM(3)
  {
    _Pragma("omp critical(counting)")
    *counter += 1;
    _Pragma("omp barrier")
  }
}
