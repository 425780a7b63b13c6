// An object that counts how many of its kind are alive, and knows whether it is a copy.
static int alive;

struct Tracked {
  int value, is_copy;
  Tracked(int value = 1) : value(value), is_copy(0) { count(1); }
  Tracked(const Tracked &other) : value(other.value), is_copy(1) { count(1); }
  Tracked &operator=(const Tracked &) = default;
  ~Tracked() { count(-1); }
  static void count(int change) { __atomic_add_fetch(&alive, change, __ATOMIC_RELAXED); }
};
