// What the addon asks of the kernels. Each takes the arguments of its WebAssembly twin, and gives the same bits.
#pragma once
#include <stddef.h>
#include <stdint.h>

// A cell's code is its number of gates.
enum { ELMAN = 1, GRU = 3, LSTM = 4 };
// Rows that a scan takes at a time, which fixes the order in which its gradients are summed.
enum { ROWS = 64 };
// Terms that a product takes at a time, and the most columns in a strip of them.
enum { DEPTH = 96, WIDEST = 64 };

typedef union {
  float *f;
  const int32_t *ids;
  size_t n;
  double x;
} Arg;

// `scratch` is aligned to a cache line, and has the size that addon.c works out.
typedef void Kernel(const Arg *args, float *scratch);
typedef Kernel *const Kernels[8];
extern Kernels kernels4, kernels8, kernels16;

// The floats in a packed matrix, and in the lists of a block's non-zero entries.
static inline size_t packedSize(size_t depth, size_t width) { return depth * ((width + WIDEST - 1) / WIDEST * WIDEST); }
enum { LISTS = 2 * ROWS * (DEPTH + 16) };

static inline size_t stateSize(size_t cell, size_t units) { return cell == LSTM ? 2 * units : units; }
static inline size_t keptSize(size_t cell, size_t units) { return (cell >= GRU ? cell + 1 : cell) * units; }
