// A list item must name a variable.
typedef int number;
enum { red };
int next(void);
void work(void) {
#pragma omp parallel firstprivate(red) // layers: error = variable
  next();
#pragma omp parallel shared(next) // layers: error = variable
  next();
#pragma omp parallel private(number) // layers: error = variable|value|expected|type
  next();
}
