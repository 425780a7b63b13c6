/* The pieces of JSON that both probes write. */
#include <stdio.h>

struct range {
  long least, most, sum;
};

static void widen(struct range *range, long values_so_far, long value) {
  if (!values_so_far || value < range->least) range->least = value;
  if (!values_so_far || value > range->most) range->most = value;
  range->sum += value;
}

static void write_range(FILE *file, const char *key, struct range range) {
  fprintf(file, ",\"%s\":{\"least\":%ld,\"most\":%ld,\"sum\":%ld}", key, range.least, range.most,
          range.sum);
}

static void write_string(FILE *file, const char *text) {
  fputc('"', file);
  for (; *text; text++) {
    if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
      fprintf(file, "\\u%04x", *text);
    else
      fputc(*text, file);
  }
  fputc('"', file);
}
