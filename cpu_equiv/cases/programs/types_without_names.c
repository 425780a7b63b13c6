// A region can use and copy variables whose types have no name outside their function.
#include <stdio.h>

static struct { int count; struct { short low, high; } ranges[2], *current; } settings = {1, {{2, 3}, {4, 5}}};
typedef struct { int value; } *handle, boxes[2];
struct node { char global; };

static int twice(int n) { return 2 * n; }

int main(void) {
  struct holder { int id; struct { int a, b; } pair, rows[2], *link; union { int whole; char first; } word; };
  struct holder holder = {1, {2, 3}, {{4, 5}, {6, 7}}};
  struct node { long local; struct node *next; } tail = {8}, head = {9, &tail};
  struct { int only; struct { int deep; } *pointer; } lone = {10};
  __typeof__(holder.pair) pair = {11, 12};
  __typeof__(*lone.pointer) target = {13};
  __typeof__(settings.ranges[0]) range = {14, 15};
  __auto_type row = &holder.rows[1];
  __auto_type word = holder.word;
  boxes both = {{16}, {17}};
  handle one = both + 1;
  __typeof__(*one) box = {18};
  enum { SMALL = 2, LARGE = SMALL * 10 } size = LARGE;
  int n = 3, results[8], twice(int);
  typedef char bytes[n];
  int (*const functions[2])(int) = {twice, twice};
  n = 50;

#pragma omp parallel num_threads(2) firstprivate(pair, target, range, row, word, box, lone, size)
#pragma omp single
  {
    pair.a += row->b, target.deep += lone.only, word.whole = 19;
    results[0] = pair.a + 100 * target.deep + 10000 * range.high;
    results[1] = word.whole + 100 * box.value + 10000 * one->value;
    results[2] = sizeof(struct node) + 100 * head.next->local + 1000 * sizeof(bytes);
#pragma omp task firstprivate(pair, holder, functions) shared(results)
    results[3] = functions[1](pair.a) + twice(holder.rows[0].b) + size + SMALL;
  }
  results[4] = pair.a + target.deep;

  // Each copy has the type of its original, whatever that type's name means here.
  {
    struct holder { char other; } shadow = {20};
    typedef long boxes;
#pragma omp parallel num_threads(2) firstprivate(holder, both, shadow)
#pragma omp master
    results[5] = holder.pair.b + 10 * both[1].value + 1000 * shadow.other + sizeof(boxes);
  }

  double _Complex z = 1.0;
  long double wide = 1.5L;
#pragma omp parallel for reduction(* : z) lastprivate(pair)
  for (int i = 0; i < 4; i++) {
    z *= 2.0, pair.b = i;
#pragma omp atomic
    wide += i;
  }
  results[6] = (int)z + 100 * pair.b, results[7] = (int)(2 * wide);
  for (int i = 0; i < 8; i++) printf("%d%c", results[i], i < 7 ? ' ' : '\n');
  return 0;
}
