// Comments between macro uses survive, even where a use is expanded because its variable moved.
#define TOTAL total
#define NOTHING
#define ONE 1
#define SUM(a, b) ((a) + (b))
#define PLUS +

int add_up(int n) {
  int total = 0;
#pragma omp parallel
#pragma omp critical
  {
    total /* first */ += TOTAL /* second */ * n /* third */;
    TOTAL /* fourth */ = SUM(TOTAL, n) /* fifth */ - /* sixth */ ONE * /* seventh */ (TOTAL) + n;
    total = /* eighth */ ONE PLUS TOTAL /* ninth */ - n * SUM(n, ONE) /* tenth */ + NOTHING n;
    total += SUM(TOTAL, ONE) + /* eleventh */ SUM(n,
                                                  total) /* twelfth */ + ONE;
  }
  return total;
}
