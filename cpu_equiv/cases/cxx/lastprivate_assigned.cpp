// The last copy comes back by copy assignment, exactly once.
#include <stdio.h>

struct Box {
  int value = 0, assignments = 0;
  Box() = default;
  Box(const Box &) = default;
  Box &operator=(const Box &other) {
    value = other.value, assignments++;
    return *this;
  }
};

int main() {
  Box box;
#pragma omp parallel for lastprivate(box)
  for (int i = 0; i < 20; i++) box.value = i * i;
  printf("value=%d assignments=%d\n", box.value, box.assignments);
}
