// The kernels, compiled once for each width. Their arguments are listed in addon.c.
#include <string.h>

#include "cells.h"
#include "product.h"

static void dense(const Arg *a, float *lists) {
  size_t rows = a[4].n, inputs = a[5].n, outputs = a[6].n;
  pack(lists + LISTS, (Matrix){a[2].f, outputs, 1}, inputs, outputs);
  multiply(a[0].f, outputs, a[3].f, 0, (Matrix){a[1].f, inputs, 1}, lists + LISTS, rows, inputs, outputs, a[7].n, lists);
}

static void denseInputGradient(const Arg *a, float *lists) {
  size_t rows = a[3].n, inputs = a[4].n, outputs = a[5].n;
  float *zeros = lists + LISTS + packedSize(outputs, inputs);
  memset(zeros, 0, 4 * inputs);
  pack(lists + LISTS, (Matrix){a[2].f, 1, outputs}, outputs, inputs);
  multiply(a[0].f, inputs, zeros, 0, (Matrix){a[1].f, outputs, 1}, lists + LISTS, rows, outputs, inputs, 0, lists);
}

// `out += leftᵀ · right`, for two matrices of `depth` rows.
static void addTransposedProduct(float *out, const float *left, size_t leftStride, const float *right, size_t rows,
                                 size_t depth, size_t width, float *strips, float *lists) {
  for (size_t k = 0; k < depth; k += DEPTH) {
    size_t terms = least(DEPTH, depth - k);
    pack(strips, (Matrix){right + k * width, width, 1}, terms, width);
    multiply(out, width, out, width, (Matrix){left + k * leftStride, 1, leftStride}, strips, rows, terms, width, 0, lists);
  }
}

static void denseWeightGradient(const Arg *a, float *lists) {
  addTransposedProduct(a[0].f, a[2].f, a[4].n, a[1].f, a[4].n, a[3].n, a[5].n, lists + LISTS, lists);
}

INLINE void addRow(float *to, const float *from, size_t width) { ACROSS(width) addTo(to + j, get(from + j, n), n); }

static void scan(const Arg *a, float *lists) {
  float *last = a[0].f, *states = a[1].f, *kept = a[2].f, *noise = a[6].f, *strips = lists + LISTS;
  size_t cell = a[9].n, steps = a[10].n, batch = a[11].n, u = a[12].n;
  size_t width = stateSize(cell, u), map = cell * u, keptWidth = keptSize(cell, u);
  pack(strips, (Matrix){a[7].f, map, 1}, u, map);
  // Few rows at a time stay in the first-level cache, and the order of the sequences changes nothing here.
  for (size_t first = 0; first < batch; first += ROWS / 4) {
    size_t rows = least(ROWS / 4, batch - first);
    const float *before = a[3].f + first * width;
    for (size_t t = 0, at = first; t < steps; t++, at += batch) {
      float *after = states ? states + at * width : last + first * width;
      float *gates = kept ? kept + at * keptWidth : strips + packedSize(u, map);
      multiply(gates, keptWidth, a[8].f, 0, (Matrix){before, width, 1}, strips, rows, u, map, 0, lists);
      for (size_t i = 0; i < rows; i++) {
        int32_t id = a[5].ids[at + i];
        if (id < 0) memmove(after + i * width, before + i * width, 4 * width);
        else forward(cell, after + i * width, before + i * width, a[4].f + id * map, gates + i * keptWidth, u);
        if (id >= 0 && noise) addRow(after + i * width, noise + (at + i) * width, width);
      }
      before = after;
    }
    if (last) memmove(last + first * width, before, 4 * rows * width);
  }
}

static void scanGradient(const Arg *a, float *lists) {
  size_t all = a[5].n, cell = a[12].n, steps = a[13].n, batch = a[14].n, u = a[15].n;
  size_t width = stateSize(cell, u), map = cell * u, keptWidth = keptSize(cell, u);
  float *dy = a[4].f, *strips = lists + LISTS, *dMaps = strips + packedSize(map, u);
  pack(strips, (Matrix){a[11].f, 1, map}, map, u);
  if (!all) memmove(a[0].f, dy, 4 * batch * width);
  for (size_t first = 0; first < batch; first += ROWS) {
    size_t rows = least(ROWS, batch - first);
    float *d = a[0].f + first * width;
    for (size_t t = steps; t > 0; t--) {
      size_t at = (t - 1) * batch + first;
      const float *before = t == 1 ? a[8].f + first * width : a[6].f + (at - batch) * width;
      if (all) addRow(d, dy + at * width, rows * width);
      for (size_t i = 0; i < rows; i++) {
        int32_t id = a[10].ids[at + i];
        if (id < 0) memset(dMaps + i * map, 0, 4 * map);
        else backward(cell, d + i * width, dMaps + i * map, a[1].f + id * map, before + i * width, a[7].f + (at + i) * keptWidth, u);
        addRow(a[3].f, dMaps + i * map, map);
      }
      addTransposedProduct(a[2].f, before, width, dMaps, u, rows, map, dMaps + packedSize(ROWS, map), lists);
      multiply(d, width, d, width, (Matrix){dMaps, map, 1}, strips, rows, map, u, 0, lists);
    }
  }
}

INLINE vec flush(vec x) { return pick((vec)((ints)x & 0x7fffffff) < (float)1e-30, splat(0), x); }

static void adam(const Arg *a, float *unused) {
  float *out = a[0].f, *weights = a[1].f, *means = a[2].f, *squares = a[3].f, *gradients = a[4].f;
  float scale = a[6].x, rate = a[7].x, epsilon = a[8].x, keep1 = a[9].x, take1 = 1 - a[9].x, keep2 = a[10].x, take2 = 1 - a[10].x;
  size_t size = a[5].n;
  ACROSS(size) {
    vec gradient = get(gradients + j, n) * scale, root;
    vec mean = flush(get(means + j, n) * keep1 + gradient * take1);
    vec square = flush(get(squares + j, n) * keep2 + gradient * gradient * take2);
    for (int lane = 0; lane < LANES; lane++) root[lane] = __builtin_sqrtf(square[lane]);
    put(means + j, mean, n);
    put(squares + j, square, n);
    put(out + j, get(weights + j, n) - mean * rate / (root + epsilon), n);
  }
}

static void reluGradient(const Arg *a, float *unused) {
  float *dx = a[0].f, *dy = a[1].f, *y = a[2].f;
  size_t size = a[3].n;
  ACROSS(size) put(dx + j, pick(get(y + j, n) > 0, get(dy + j, n), splat(0)), n);
}

static void addRows(const Arg *a, float *unused) {
  for (size_t i = 0, rows = a[2].n, width = a[3].n; i < rows; i++) addRow(a[0].f, a[1].f + i * width, width);
}

#define NAMED(lanes) kernels##lanes
#define TABLE(lanes) NAMED(lanes)
Kernels TABLE(LANES) = {dense, denseInputGradient, denseWeightGradient, scan, scanGradient, adam, reluGradient, addRows};
