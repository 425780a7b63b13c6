
void probe(int x,int y)
{
#pragma omp parallel  private(x) num_threads(2)
{
    x = 1;
    y = x;
  }
}
