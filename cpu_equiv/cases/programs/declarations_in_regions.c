// A region sees the types, functions and names that its function and the system's headers declare.
#include <complex.h>
#include <dirent.h>
#include <netinet/in.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

struct node { int outer; };
static const struct { int width; struct { short depth; } parts[2], *next; } shape = {3, {{4}, {5}}};
typedef struct { long size; union { int whole; char bytes[4]; } content; } *handle;
static enum { SLOW = 2, FAST } speed = FAST;
extern int table[];
int table[3] = {7, 8, 9};
extern int table[];
static int old_style();
static int old_style(a, b) long b; { return a + b; }
int doubled(int n) { return 2 * n; }

static int sum_of(int count, ...) {
  va_list list;
  int sum = 0;
  va_start(list, count);
#pragma omp parallel num_threads(2)
#pragma omp single
  while (count--) sum += va_arg(list, int);
  va_end(list);
  return sum;
}

static int none(void) { return 4; }

static void system_types(void) {
  struct sigaction action = {.sa_handler = SIG_IGN};
  struct stat status = {.st_size = 12};
  struct sockaddr_in address = {.sin_port = htons(258)};
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  enum __rlimit_resource limit = RLIMIT_STACK;
  __compar_fn_t compare = NULL;
  div_t parts = div(17, 5);
  uint_least16_t least = 0;
  double complex turn = I;
  jmp_buf place;
  long result = 0;
#pragma omp parallel num_threads(2) firstprivate(action, status, address, limit, compare, parts) \
    private(place) reduction(+ : least) reduction(* : turn)
  {
    pthread_mutex_lock(&mutex);
    result += (action.sa_handler == SIG_IGN) + status.st_size + ntohs(address.sin_port) + limit;
    result += !compare + parts.rem + DT_DIR + IPPROTO_TCP + (sizeof place > 8) + status.st_mtim.tv_sec;
    pthread_mutex_unlock(&mutex);
    least += 40000, turn *= I;
  }
  printf("%ld %d %g\n", result, least, cimag(turn));
}

static void local_names(int n) {
  extern int doubled(int);
  int (*variadic)(int, ...) = sum_of, (*plain)(void) = none, (*unknown)() = old_style;
  int (*open)[] = &table, *const fixed = table, (*const row)[3] = &table;
  struct node;
  struct link { struct node *node; } link;
  struct node { int inner; enum side { LEFT = 5, RIGHT } side; } node = {6, RIGHT};
  union { struct { char low, high; } halves[2]; int all; } word = {{{1, 2}, {3, 4}}};
  __typeof__(word.halves[0]) half = word.halves[1];
  __typeof__(shape.parts[0]) part = shape.parts[1];
  __typeof__(((handle)0)->content) content = {65};
  __auto_type inferred = &node;
  typedef int line[n];
  line values;
  enum side side = LEFT;
  register int kept = 13;
  const volatile short *volatile watched = &shape.parts[0].depth;
  _Alignas(64) char aligned = 1;
  char attributed __attribute__((unused, aligned(32))) = 2;
  int out[12] = {0};
  link.node = &node, values[n - 1] = 21;
  {
    // These hide the names of the types of variables that the region uses.
    struct node { char other[40]; };
    int line = 2, LEFT = 50;
#pragma omp parallel num_threads(2) firstprivate(node, half, part, content, speed, aligned, attributed)
#pragma omp single
#pragma omp task firstprivate(word, side, aligned)
    {
      struct { int own; } mine = {doubled(kept)};
      enum { INSIDE = RIGHT + 1 } inside = INSIDE;
      out[0] = variadic(3, 1, 2, 3) + plain() + unknown(1, 2L);
      out[1] = (*open)[1] + *fixed + (*row)[2] + sizeof *row;
      out[2] = link.node->inner + inferred->side + node.side + sizeof node + sizeof(struct node);
      out[3] = word.halves[1].low + half.high + part.depth + content.bytes[0] + speed;
      out[4] = values[n - 1] + sizeof values + line + LEFT + side + *watched;
      out[5] = (uintptr_t)&aligned % 64 + aligned + attributed;
#pragma omp parallel num_threads(1) firstprivate(mine, inside)
      out[6] = mine.own + inside + sizeof table;
    }
  }

#pragma omp parallel num_threads(2)
#pragma omp master
  {
    __label__ again, done;
    void *targets[] = {&&again, &&done};
    int rounds = 0, copy;
  again:
    goto *targets[++rounds > 2];
  done:
    __asm__ __volatile__("" : "=r"(copy) : "0"(kept + (n)));
    switch (n) {
    case 1 ... 4: out[7] = rounds + copy; __attribute__((fallthrough));
    case 9:
    default: out[8] = __builtin_types_compatible_p(__typeof__(kept), int) + (n ?: 9);
    }
    out[9] = (int[]){[0 ... 2] = n, kept}[3] + __builtin_offsetof(struct link, node);
    out[10] = _Generic(n, int: kept, default: 0) + __extension__({ int n = 1; n + kept; });
    out[11] = out<:0:> + L'a' + u8"b"[0] + (int)(.5 * 4);
  }
  for (int i = 0; i < 12; i++) printf("%d%c", out[i], i < 11 ? ' ' : '\n');
}

int main(void) {
  system_types();
  local_names(3);
  return 0;
}
