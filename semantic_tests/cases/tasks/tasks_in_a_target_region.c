// A mapped variable is shared by the region's tasks. A pointer to a section is a private copy.
void work(int *section, int *unlisted, int *whole, int mapped, int copied) {
  int row[4];
#pragma omp target map(section[0:4], mapped, whole)
#pragma omp task
  section[0] = unlisted[0] + mapped + copied + row[0] + !whole;
}
