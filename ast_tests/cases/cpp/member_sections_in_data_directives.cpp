struct Field {
  double *values;
  int count;
  void stage();
};
void Field::stage() {
#pragma omp target enter data map(to : values[0 : count])
#pragma omp target update from(values[0 : count])
#pragma omp target exit data map(release : values[0 : count])
}
