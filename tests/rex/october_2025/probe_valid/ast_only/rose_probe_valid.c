
void probe(int x,int y)
{
#if 0
#elif _OPENMP == 200805
#elif _OPENMP == 201107
#elif _OPENMP == 201307
#elif _OPENMP == 201511
#pragma omp parallel  private(x) num_threads(201511)
#elif _OPENMP == 201811
#elif _OPENMP == 202011
#elif _OPENMP == 202111
#elif _OPENMP == 202411
#else
#endif
{
    x = 1;
    y = x;
  }
}
