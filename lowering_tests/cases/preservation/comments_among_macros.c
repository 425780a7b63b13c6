// Comments survive wherever they stand: inside a macro's use, between two, or around a directive.
#define TWICE(x) (2 * (x))
#define SUM total
#define NOTHING
#define FOR_ALL _Pragma("omp parallel for reduction(+ : total)")

int work(int step, int *a) {
  int total = 0;
  /* before a directive,
     on two lines */ #pragma omp parallel /* inside it */ firstprivate(step) // after it
  /* before its block */ {
    // before a nested directive
#pragma omp single
    // before its statement
    SUM /* after a use */ += TWICE(/* in a use */ step) /* between two */ + TWICE(step // to the end
                                                                                  ) NOTHING; // last
#pragma omp critical // on a directive that stays in place
    /* first */ a[0] /* second */ = /* third */ NOTHING step /* fourth */ NOTHING;
#pragma omp for collapse(2)
    // before a nest
    for (/* start */ int i = 0; /* test */ i < step; /* step */ i++) // after a header
      /* between two loops */
      for (int j = 0; j < TWICE(step); j++) /* before a body */ a[i] = /* in a body */ j;
#pragma omp atomic
    /* before an update */ total /* in one */ += step; // after one
#pragma omp sections
    { // before the first section
#pragma omp section
      a[1] = 1; /* between two sections */
#pragma omp section
      // in the last
      a[2] = 2;
      /* after the last */ }
#if 0
    a[3] = TWICE(step; /* never closed */
#else
#pragma omp task
    a[3] = TWICE(step) /* in a task */;
#endif
  } // after a region
  FOR_ALL /* after a macro that makes a directive */
  for (int i = 0; i < step; i++) SUM += /* in its loop */ i;
#pragma omp target data map(a[0:4]) // on a data region
  // before its statement too
#pragma omp target /* on a kernel */
  // before a kernel's statement
  a[0] = /* in a kernel */ TWICE(step); /* after a kernel */
  return total;
}
