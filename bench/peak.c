// Prints the GFLOP/s of one core on registers alone: with multiplications and additions apart, then fused.
#include <stdio.h>
#include <time.h>

typedef float vec __attribute__((vector_size(4 * LANES)));
#define EACH(count) _Pragma("GCC unroll 28") for (int i = 0; i < count; i++)
enum { TURNS = 10000000, CHAINS = LANES == 16 ? 28 : 14 };
volatile float one = 1, sink;

// Chains that do not wait on each other fill the registers. Twelve would leave a processor with four units a quarter idle.
static inline __attribute__((always_inline)) double rate(int fused) {
  vec x[CHAINS], y = one - (vec){0};
  EACH(CHAINS) x[i] = one - (vec){0};
  clock_t start = clock();
  for (int turn = 0; turn < TURNS; turn++) EACH(CHAINS) x[i] = fused ? x[i] * y + y : i % 2 ? x[i] * y : x[i] + y;
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  EACH(CHAINS) for (int lane = 0; lane < LANES; lane++) sink = x[i][lane];
  return (fused ? 2.0 : 1.0) * TURNS * CHAINS * LANES / seconds / 1e9;
}

int main(void) { printf("%f %f\n", rate(0), rate(1)); }
