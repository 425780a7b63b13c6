struct Cursor {
  Cursor();
  Cursor(const Cursor &);
  Cursor &operator=(const Cursor &);
  void move(int);
  int at;
};
void sweep(Cursor &cursor) {
  // layers: facts = firstprivate(cursor) lastprivate(cursor)
#pragma omp parallel for firstprivate(cursor) lastprivate(cursor)
  for (int i = 0; i < 8; i++) cursor.move(i);
}
