/* libomp's entry points, as lowered host code calls them. Included by rex_kmp.h. */
#ifndef REX_LIBOMP_H
#define REX_LIBOMP_H

typedef struct ident {
  int32_t reserved_1, flags, reserved_2, reserved_3;
  const char *psource;
} ident_t;

#endif
