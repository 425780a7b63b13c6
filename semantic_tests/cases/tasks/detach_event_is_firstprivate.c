#include <omp.h>
void spawn(void) {
  omp_event_handle_t event;
  int done = 0;
#pragma omp parallel num_threads(1)
  // layers: facts = firstprivate(event) shared(done)
#pragma omp task detach(event)
  {
    done = 1;
    omp_fulfill_event(event);
  }
}
