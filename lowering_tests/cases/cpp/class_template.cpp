// Only the methods that are used are instantiated, and a discarded branch launches nothing.
// layers: kernels = 1
template <typename Element, bool offloads> struct Buffer {
  int n;
  Element *data;

  void clear() {
    if constexpr (offloads) {
#pragma omp target map(from : data[0 : n]) if (n > 8)
      data[0] = Element();
    }
  }
  void unused() {
#pragma omp target update to(data[0 : n])
  }
};

void use(Buffer<short, true> &on_device, Buffer<long, false> &on_host) {
  on_device.clear();
  on_host.clear();
}
