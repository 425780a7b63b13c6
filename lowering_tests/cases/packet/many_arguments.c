// Scalars of every width between pointers: each must meet its own parameter.
void mix(char c, double *out, short s, const float *in, int i, long l, float f, double d,
         unsigned char u, long long *wide) {
#pragma omp target map(from : out[0 : 2]) map(to : in[0 : 3]) map(tofrom : wide[0 : 1])
  {
    out[0] = c + s + i + l + u;
    out[1] = f * in[2] + d;
    wide[0] += l;
  }
}
