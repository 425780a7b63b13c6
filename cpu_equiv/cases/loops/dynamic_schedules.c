// While one thread is held up in its first chunk, the other takes all the rest.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static int owner[16], finished;

static void visit(int i) {
  int last = 0;
  owner[i] = omp_get_thread_num();
  for (int tries = 0; i == 0 && !last && tries < 20000; tries++) {
    usleep(100);
#pragma omp atomic read
    last = finished;
  }
  if (i == 15) {
#pragma omp atomic write
    finished = 1;
  }
}

static int count_first_chunk(void) {
  int size = 0;
  for (int i = 0; i < 16; i++) size += owner[i] == owner[0];
  finished = 0;
  return size;
}

int main(void) {
  int three = 3;
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(2)
  for (int i = 0; i < 16; i++) visit(i);
  printf("dynamic: %d\n", count_first_chunk());
#pragma omp parallel for schedule(monotonic : dynamic, three) num_threads(2)
  for (long i = 0; i < 16; i++) visit(i);
  printf("dynamic, 3: %d\n", count_first_chunk());
#pragma omp parallel for schedule(monotonic : guided) num_threads(2)
  for (int i = 0; i < 16; i++) visit(i);
  int size = count_first_chunk();
  printf("guided starts large: %d\n", size > 1 && size <= 8);
#pragma omp parallel for schedule(monotonic : guided, 11) num_threads(2)
  for (int i = 0; i < 16; i++) visit(i);
  printf("guided, 11: %d\n", count_first_chunk());
  return 0;
}
