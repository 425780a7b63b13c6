/* make_input RECORDS QUERIES SEED: write records.bin and queries.bin, each after its count.
 * Keys are distinct and shuffled, the smallest is 0, and one query in four finds its key. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  int records = atoi(argv[1]), queries = atoi(argv[2]);
  srand48(atol(argv[3]));
  int *keys = calloc(records, sizeof *keys);
  for (int i = 1; i < records; i++) {
    int other = lrand48() % (i + 1);
    keys[i] = keys[other];
    keys[other] = 4 * i + lrand48() % 4;
  }
  FILE *table = fopen("records.bin", "wb"), *asked = fopen("queries.bin", "wb");
  fwrite(&records, sizeof records, 1, table);
  for (int i = 0; i < records; i++)
    fwrite((int[]){keys[i], lrand48() % 100000}, sizeof(int), 2, table);
  fwrite(&queries, sizeof queries, 1, asked);
  for (int i = 0; i < queries; i++)
    fwrite((int[]){lrand48() % (4 * records)}, sizeof(int), 1, asked);
  return fclose(table) || fclose(asked);
}
