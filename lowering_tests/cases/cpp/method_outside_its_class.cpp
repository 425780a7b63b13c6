// The clauses of a method that is defined outside its class name members, too.
// layers: kernels = 1
struct Launcher {
  int teams, threads, device;
  bool offloads;
  void clear(float *values, int n) const;
};

void Launcher::clear(float *values, int n) const {
#pragma omp target teams distribute parallel for map(from : values[0 : n]) num_teams(teams) \
    thread_limit(threads) device(device) if (target : offloads && n > 100)
  for (int i = 0; i < n; i++) values[i] = 0;
}
