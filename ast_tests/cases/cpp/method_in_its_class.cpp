struct Tally {
  int count;
  void add() {
#pragma omp atomic update
    count += 1;
  }
};
void run(Tally &tally) { tally.add(); }
