// A constructor maps the storage, a method updates part of it, and the destructor releases it.
class Field {
  int count_;
  long *cells_;

public:
  Field(long *cells, int count) : count_(count), cells_(cells) {
#pragma omp target enter data map(to : cells_[0 : count_])
  }
  ~Field() {
#pragma omp target exit data map(release : cells_[0 : count_])
  }
  void fetch(int from, int length) {
#pragma omp target update from(this->cells_[from : length])
  }
};

void use(long *cells) { Field(cells, 40).fetch(3, 5); }
