void send(int);
struct Job {
  int ticket;
  void queue(int offset);
};
void Job::queue(int offset) {
  // layers: facts = firstprivate(ticket, offset)
#pragma omp task firstprivate(ticket)
  send(ticket + offset);
}
