// Qualified names are mapped, and constants that the compiler folds keep their values.
// layers: kernels = 1
namespace mesh {
float areas[64];
}
constexpr int width = 16;
enum { rounds = 3 };

void measure(long n) {
  const int teams = 2 * rounds;
  using Length = short;
  Length lengths[width] = {};
#pragma omp target teams map(from : mesh::areas[8 : width]) \
    map(to : lengths[0 : static_cast<int>(n)]) num_teams(teams) thread_limit(width * 2)
  mesh::areas[8] = lengths[0];
}
