// Structs are mapped whole, as arrays, through pointers, or one member at a time.
#include <stdio.h>

typedef struct { float x, y; } point;
struct shape { char tag; point corners[2]; long area; };

int main(void) {
  struct shape one = {'a', {{1, 2}, {4, 6}}, 0}, many[2] = {one, one}, *link = &many[1];
#pragma omp target map(tofrom : one)
  one.area = (one.corners[1].x - one.corners[0].x) * (one.corners[1].y - one.corners[0].y);
#pragma omp target map(tofrom : many[0 : 2])
  for (int i = 0; i < 2; i++) many[i].tag += i + 1, many[i].corners[i] = (point){9, 10 + i};
#pragma omp target map(tofrom : link[0 : 1])
  link->area = sizeof *link;
#pragma omp target map(tofrom : one.area) map(to : one.corners)
  one.area += one.corners[1].y;
  printf("%ld %c %c %g %g %ld\n", one.area, many[0].tag, many[1].tag, many[0].corners[0].y, many[1].corners[1].y, many[1].area);
  return 0;
}
