struct Pool {
  static int served;
  static void serve(int client);
};
int Pool::served;
void Pool::serve(int client) {
  // layers: facts = shared(served) firstprivate(client)
#pragma omp task
  served = client;
}
