// layers: openmp = 5.0
// Kinds of variable and of data clause that programs seldom use.
#include <omp.h>
#include <stdio.h>

struct span { int first[4], count, *values, last[4]; };

int linked[4] = {1, 2, 3, 4}, linked_scalar = 5;
#pragma omp declare target link(linked, linked_scalar)
static const int base = 100;

#pragma omp declare target
static const int squares[] = {0, 1, 4, [4] = 16};
extern int resident;
int resident = 6, *attached, rows[][2] = {1, 2, 3};
typedef int number;
static number read_linked(int i) { return linked[i] * linked_scalar; }
int look_up(int i) {
  extern int resident;
  return squares[i] + base + resident;
}
static inline void forget(int n) { if (n) return; }
#pragma omp end declare target

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

static void declared(void) {
  int out[4], heap[3] = {7, 8, 9};
  linked[1] = 20, attached = heap;
#pragma omp target map(linked, linked_scalar) map(from : out[0:1])
  out[0] = read_linked(1), linked[2] = 30, linked_scalar++;
#pragma omp target map(out)
  {
    int look_up(int);
    forget(1);
    out[1] = look_up(4) + linked[3] + rows[1][0] + sizeof rows;
  }
#pragma omp target map(attached[1:2], out) map(always, tofrom : resident)
  out[2] = attached[1] + attached[2]++, out[3] = resident++;
  show(out, 4);
  show((int[]){linked[2], linked_scalar, heap[2], resident}, 4);
}

static void addresses(int device) {
  int row[4] = {1, 2, 3, 4}, scalar = 5, *pointer = row, *seen_row, *seen_scalar, *seen_part;
#pragma omp target data map(row, scalar) device(device)
  {
#pragma omp target data use_device_addr(row, scalar) device(0)
    seen_row = row, seen_scalar = &scalar;
#pragma omp target data use_device_ptr(pointer)
    seen_part = &pointer[1];
#pragma omp target is_device_ptr(seen_row, seen_scalar, seen_part)
    seen_row[0] += 10, *seen_scalar += 20, seen_part[1] += 30;
  }
  printf("%d ", scalar);
  show(row, 4);
}

static void parts(struct span span, int step) {
  int row[8] = {0}, grid[3][4] = {{0}}, hidden = 9;
  const int fixed[2] = {1, 2};

#pragma omp target enter data map(to : row[0:2]) map(to : span.first[1:2], span.last[:])
#pragma omp target map(alloc : row[0:2], span.first[1:2], span.last) map(fixed) private(hidden)
  hidden = fixed[1], row[1] = hidden, span.first[2] = 30, span.last[3] = 40;
#pragma omp target update from(span.last[3])
#pragma omp target exit data map(from : row[0:2], span.first[1:2]) map(release : span.last[:])
#pragma omp target map(span.count, span.values[1:2])
  span.values[2] = span.values[1] + span.count++;
#pragma omp target map(grid[1][step:])
  grid[1][3] = 50;
  show((int[]){row[1], span.first[2], span.last[3], span.count, span.values[2], hidden, grid[1][3]}, 7);
}

// What a region changes in a firstprivate variable, all its threads see, and the host doesn't.
static void shared_copies(int n) {
  int count = 0, scratch = -1, out[3] = {0};
  register int kept = 3;
  struct { char a, b; } small = {1, 2};
#pragma omp target map(out) firstprivate(small)
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < n; i++) {
    int ticket;
#pragma omp atomic capture
    ticket = ++count;
    if (ticket == n) out[0] = ticket + kept + small.b;
  }
#pragma omp target teams num_teams(1) map(out) defaultmap(firstprivate : scalar)
  {
    int *to_scratch = &scratch;
    *to_scratch = 40;
#pragma omp parallel num_threads(2)
#pragma omp master
    out[1] = scratch;
  }
#pragma omp target map(out) device(omp_get_default_device())
  out[2] = omp_get_device_num() >= 0;
  printf("%d %d ", count, scratch);
  show(out, 3);
}

int main(void) {
  struct span span = {{0}, 3, (int[]){4, 5, 6}};
  declared();
  addresses(omp_get_default_device());
  parts(span, 1);
  shared_copies(12);
  return 0;
}
