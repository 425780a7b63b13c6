int data, ready;
void work(void) {
#pragma omp flush(data, ready)
}
