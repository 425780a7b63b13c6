struct Text {
  Text();
  Text(const Text &);
  ~Text();
  void print() const;
  char *letters;
};
void log_later() {
  Text line;
  // layers: facts = firstprivate(line)
#pragma omp task
  line.print();
}
