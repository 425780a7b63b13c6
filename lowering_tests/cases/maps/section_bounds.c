// Lower bounds, left-out bounds, and lengths that are expressions.
#define PAD 2

void sections(double *p, short *q, int first, int n) {
  int fixed[40] = {0}, tail[40] = {0}, whole[12] = {0};
#pragma omp target map(tofrom : p[first : n - PAD], q[ : 2 * n + 1]) \
    map(to : fixed[5 : 10], tail[first : ], whole[ : ])
  {
    p[first] = fixed[5] + tail[39] + whole[0];
    q[0] = 1;
  }
}
