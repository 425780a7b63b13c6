#ifndef VECTORS_H
#define VECTORS_H

#define LENGTH 32

typedef double real;

void scale(real *values, int n, real factor);
void shift(real *values, int n, real offset);
real total(const real *values, int n);

#endif
