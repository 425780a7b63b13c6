struct Lock {
  Lock();
  Lock(const Lock &) = delete;
  void hold();
};
void work() {
  Lock lock;
#pragma omp parallel firstprivate(lock) // layers: error = deleted
  lock.hold();
}
