// The header has a region, so a compiler may write it out here, with its comments.
// layers: kernels = 1
// Clears the first cell.
#include "region_in_a_header.h"

void use(int *cells) { clear(cells); }
