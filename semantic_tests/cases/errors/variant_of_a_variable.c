int faster(void);
#pragma omp declare variant(faster) match(construct = {parallel})
int plain(void);
enum { fastest };
#pragma omp declare variant(fastest) match(construct = {teams}) // layers: error = function
int other(void);
