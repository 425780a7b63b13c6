// A random access iterator of class type, without the cost of the standard headers.
struct Cursor {
  int *cell;
  int &operator*() const { return *cell; }
  Cursor &operator++() { return *this += 1; }
  Cursor &operator--() { return *this += -1; }
  Cursor &operator+=(long step) { return cell += step, *this; }
  Cursor &operator-=(long step) { return *this += -step; }
  Cursor operator+(long step) const { return {cell + step}; }
  Cursor operator-(long step) const { return {cell - step}; }
  long operator-(const Cursor &other) const { return cell - other.cell; }
  bool operator<(const Cursor &other) const { return cell < other.cell; }
  bool operator!=(const Cursor &other) const { return cell != other.cell; }
};
