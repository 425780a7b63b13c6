/* The runtime's omp.h, as a CUDA compiler sees it. REX keeps this include in its device file.
   Under OpenMP 5.0 the header declares variants, which only an OpenMP compiler can tell apart. */
#pragma push_macro("_OPENMP")
#undef _OPENMP
#include_next <omp.h>
#pragma pop_macro("_OPENMP")
