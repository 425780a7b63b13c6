#include "clear.h"
void work(int *a) { clear(a, 8); }
