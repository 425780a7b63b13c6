int poll();
void send(int);
void run() {
#pragma omp single
  if (int message = poll(); message > 0) send(message);
  else send(0);
}
