// The lambda captures `this`, so a member is two steps away.
// layers: kernels = 1
struct Queue {
  char tag;
  int length;
  double *items;

  void clear(int kept) {
    auto work = [this, kept] {
#pragma omp target map(from : items[kept : length - kept])
      items[kept] = 0;
    };
    work();
  }
};

void use(Queue &queue) { queue.clear(2); }
