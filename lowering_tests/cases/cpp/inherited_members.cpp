// A member of a second base lies at an offset, and a global of its name is not meant.
short samples[100];

struct Named {
  virtual ~Named() = default;
  const char *name = "";
};
struct Stored {
  int used = 0;
  double samples[8] = {};
};
struct Probe : Named, Stored {
  void send() {
#pragma omp target enter data map(to : samples[0 : used])
#pragma omp target exit data map(from : samples[2 : 3])
  }
};

void use(Probe &probe) { probe.send(); }
