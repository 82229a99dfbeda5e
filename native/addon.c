// The Node-API addon: `run(lanes, kernel, ...arguments)`, which checks every size, and `lanes`, the widest that works here.
#include <stdbool.h>
#include <stdlib.h>

#include "kernels.h"

// The few calls of Node-API that are used. Its interface is stable, so the build needs no headers.
typedef void *Env, *Value;
int napi_get_cb_info(Env, void *, size_t *, Value *, Value *, void **);
int napi_get_typedarray_info(Env, Value, int *, size_t *, void **, Value *, size_t *);
int napi_get_value_double(Env, Value, double *);
int napi_create_double(Env, double, Value *);
int napi_create_function(Env, const char *, size_t, Value (*)(Env, void *), void *, Value *);
int napi_set_named_property(Env, Value, const char *, Value);
int napi_throw_range_error(Env, const char *, const char *);
enum { INT32_ARRAY = 5, FLOAT32_ARRAY = 7, MOST = 16 };

// f: floats, or 0 for none. i: token numbers. n: a size. x: any number.
static const char *const SIGNATURES[] = {
  "ffffnnnn",          // dense: y, x, w, bias, rows, inputs, outputs, rectify
  "fffnnn",            // denseInputGradient: dx, dy, w, rows, inputs, outputs
  "fffnnn",            // denseWeightGradient: dw, dy, x, rows, inputs, outputs
  "fffffifffnnnn",     // scan: last, states, kept, start, table, ids, noise, weight, bias, cell, steps, batch, units
  "fffffnffffifnnnn",  // scanGradient: dStart, dTable, dWeight, dBias, dy, all, states, kept, start, table, ids, weight, cell…
  "fffffnxxxxx",       // adam: out, weights, means, squares, gradients, size, scale, rate, epsilon, beta1, beta2
  "fffn",              // reluGradient: dx, dy, y, size
  "ffnn",              // addRows: sum, x, rows, columns
};

static bool areRows(const int32_t *ids, size_t count, size_t rows) {
  for (size_t i = 0; i < count; i++) if (ids[i] >= 0 && (size_t)ids[i] >= rows) return false;
  return true;
}

// The floats of scratch that the kernel needs, or -1 if an array is not of the length that the sizes give.
// Lengths are worked out in doubles, which cannot wrap round.
static double scratchFor(int kernel, const Arg *a, const size_t *has) {
#define IS(i, length) (has[i] == (double)(length))
#define MAY_BE(i, length) (has[i] == 0 || IS(i, length))
  if (kernel == 5) return IS(0, a[5].n) && IS(1, has[0]) && IS(2, has[0]) && IS(3, has[0]) && IS(4, has[0]) ? 0 : -1;
  if (kernel == 6) return IS(0, a[3].n) && IS(1, has[0]) && IS(2, has[0]) ? 0 : -1;
  if (kernel == 7) return IS(0, a[3].n) && IS(1, (double)a[2].n * a[3].n) ? 0 : -1;
  if (kernel < 3) {
    const Arg *sizes = a + (kernel == 0 ? 4 : 3);
    double rows = sizes[0].n, in = sizes[1].n, out = sizes[2].n, x = rows * in, y = rows * out, w = in * out;
    if (kernel == 0) return IS(0, y) && IS(1, x) && IS(2, w) && IS(3, out) ? (double)packedSize(in, out) : -1;
    if (kernel == 1) return IS(0, x) && IS(1, y) && IS(2, w) ? packedSize(out, in) + in : -1;
    return IS(0, w) && IS(1, y) && IS(2, x) && in < 0x1p24 ? (double)packedSize(DEPTH, out) : -1;
  }
  const Arg *sizes = a + (kernel == 3 ? 9 : 12);
  size_t cell = sizes[0].n, u = sizes[3].n, map = cell * u;
  if ((cell != ELMAN && cell != GRU && cell != LSTM) || u == 0 || u >= 0x1p22) return -1;
  double batch = sizes[2].n, tokens = batch * sizes[1].n, width = stateSize(cell, u), kept = tokens * keptSize(cell, u);
  if (kernel == 3) {
    bool hasOut = has[0] > 0 || has[1] > 0 || tokens == 0;
    bool fits = hasOut && MAY_BE(0, batch * width) && MAY_BE(1, tokens * width) && MAY_BE(2, kept) && IS(3, batch * width) &&
                IS(5, tokens) && MAY_BE(6, tokens * width) && IS(7, u * map) && IS(8, map) && areRows(a[5].ids, has[5], has[4] / map);
    return fits ? (double)packedSize(u, map) + ROWS * keptSize(cell, u) : -1;
  }
  bool fits = IS(0, batch * width) && IS(1, has[9]) && IS(2, u * map) && IS(3, map) && IS(4, (a[5].n ? tokens : batch) * width) &&
              IS(6, tokens * width) && IS(7, kept) && IS(8, has[0]) && IS(10, tokens) && IS(11, has[2]) &&
              areRows(a[10].ids, has[10], has[1] / map);
  return fits ? (double)packedSize(map, u) + 2 * packedSize(ROWS, map) : -1;
}

static Kernel *const *kernelsOf(double lanes) {
#ifdef __x86_64__
  if (lanes == 16) return __builtin_cpu_supports("avx512f") ? kernels16 : NULL;
  if (lanes == 8) return __builtin_cpu_supports("avx2") ? kernels8 : NULL;
#endif
  return lanes == 4 ? kernels4 : NULL;
}

static Value refuse(Env env, const char *message) {
  napi_throw_range_error(env, NULL, message);
  return NULL;
}

static Value run(Env env, void *info) {
  Value given[MOST + 2];
  size_t count = MOST + 2, has[MOST] = {0};
  Arg args[MOST] = {{0}};
  double lanes = 0, number = -1, x;
  napi_get_cb_info(env, info, &count, given, NULL, NULL);
  napi_get_value_double(env, given[0], &lanes);
  napi_get_value_double(env, given[1], &number);
  if (!kernelsOf(lanes) || !(number >= 0 && number <= 7)) return refuse(env, "there is no such native kernel");
  int kernel = number, type;
  for (int i = 0; SIGNATURES[kernel][i]; i++) {
    char kind = SIGNATURES[kernel][i];
    bool isNumber = napi_get_value_double(env, given[i + 2], &x) == 0, isRight = isNumber;
    if (kind == 'x') args[i].x = isNumber ? x : 0;
    else if (kind == 'n') args[i].n = (isRight = isNumber && x >= 0 && x < 0x1p30 && x == (size_t)x) ? x : 0;
    else if (isNumber) isRight = x == 0;
    else {
      isRight = napi_get_typedarray_info(env, given[i + 2], &type, &has[i], (void **)&args[i].f, NULL, NULL) == 0 &&
                type == (kind == 'i' ? INT32_ARRAY : FLOAT32_ARRAY);
      if (has[i] == 0) args[i].f = NULL;
    }
    if (!isRight) return refuse(env, "a native kernel was given the wrong kind of argument");
  }
  double floats = scratchFor(kernel, args, has);
  if (floats < 0) return refuse(env, "a native kernel was given an array that does not fit its sizes");
  void *scratch;
  if (posix_memalign(&scratch, 64, 4 * (LISTS + (size_t)floats)) != 0) return refuse(env, "the network does not fit in memory");
  kernelsOf(lanes)[kernel](args, scratch);
  free(scratch);
  return NULL;
}

// It keeps no state, so any number of threads may load it.
Value napi_register_module_v1(Env env, Value exports) {
  Value value;
  napi_create_function(env, "run", 3, run, NULL, &value);
  napi_set_named_property(env, exports, "run", value);
  napi_create_double(env, kernelsOf(16) ? 16 : kernelsOf(8) ? 8 : 4, &value);
  napi_set_named_property(env, exports, "lanes", value);
  return exports;
}
