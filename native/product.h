// The matrix product. Every entry is its first value plus its terms in order, and a term of zero changes nothing.
#include "lanes.h"

// The vectors across a strip. Four rows of them stay in registers.
enum { VECTORS = LANES == 8 ? 2 : 4, STRIP = VECTORS * LANES };

// Entry (i, k) is at `at[i * down + k * across]`, and one of the two strides is 1.
typedef struct {
  const float *at;
  size_t down, across;
} Matrix;

#define EACH(index, count) _Pragma("GCC unroll 16") for (size_t index = 0; index < (count); index++)

// Column c of `from` becomes row c of `to`, filled up to whole vectors with zeros.
static void transpose(float *to, size_t toStride, const float *from, size_t stride, size_t rows, size_t columns) {
  for (size_t i = 0; i < rows; i += LANES) ACROSS(columns) {
    vec tile[LANES];
    EACH(r, LANES) tile[r] = i + r < rows ? get(from + (i + r) * stride + j, n) : splat(0);
#if LANES == 16
    // Four perfect shuffles of 16 vectors transpose them.
    const ints low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    EACH(round, 4) {
      vec next[16];
      EACH(r, 16) next[r] = _mm512_permutex2var_ps(tile[r / 2], (__m512i)(low + (int32_t)(r % 2 * 8)), tile[r / 2 + 8]);
      EACH(r, 16) tile[r] = next[r];
    }
    EACH(c, 16) if (c < n) *(vec *)(to + (j + c) * toStride + i) = tile[c];
#else
    for (size_t c = 0; c < least(n, LANES); c++) EACH(r, LANES) to[(j + c) * toStride + i + r] = tile[r][c];
#endif
  }
}

// Cuts `depth` rows into strips, each stored whole, so that a part of one stays in the first-level cache.
static void pack(float *to, Matrix from, size_t depth, size_t width) {
  for (size_t left = 0; left < width; left += STRIP, to += depth * STRIP) {
    size_t room = least(STRIP, width - left);
    if (from.across != 1) transpose(to, STRIP, from.at + left * from.across, from.across, room, depth);
    else for (size_t k = 0; k < depth; k++) ACROSS(room) *(vec *)(to + k * STRIP + j) = get(from.at + k * from.down + left + j, n);
  }
}

// One part of one strip, for one block of rows.
typedef struct {
  float *out;
  const float *first, *strip, *lists;
  const size_t *listed;
  Matrix left;
  size_t outStride, firstStride, rows, terms, room;
  int rectify;
} Block;

// Inlined among the others, these loops would run out of registers.
#define APART static __attribute__((noinline))

INLINE void load(vec *sums, const Block *b, size_t row, size_t vectors) {
  EACH(v, vectors) sums[v] = get(b->first + row * b->firstStride + v * LANES, v + 1 < vectors ? LANES : b->room - v * LANES);
}

INLINE void store(const vec *sums, const Block *b, size_t row, size_t vectors) {
  EACH(v, vectors) {
    vec sum = b->rectify ? relu(sums[v]) : sums[v];
    put(b->out + row * b->outStride + v * LANES, sum, v + 1 < vectors ? LANES : b->room - v * LANES);
  }
}

// Four rows at a time. Past the last row it repeats that row.
INLINE void denseBlock(const Block *b, size_t vectors) {
  for (size_t i = 0; i < b->rows; i += 4) {
    vec sums[4][VECTORS];
    const float *left[4];
    EACH(r, 4) load(sums[r], b, least(i + r, b->rows - 1), vectors);
    EACH(r, 4) left[r] = b->left.at + least(i + r, b->rows - 1) * b->left.down;
    const vec *terms = (const vec *)b->strip, *end = terms + b->terms * VECTORS;
    for (size_t k = 0, across = b->left.across; terms < end; terms += VECTORS, k += across) {
      EACH(r, 4) EACH(v, vectors) sums[r][v] += left[r][k] * terms[v];
    }
    EACH(r, 4) store(sums[r], b, least(i + r, b->rows - 1), vectors);
  }
}

APART void denseStrip(const Block *b) { denseBlock(b, VECTORS); }

// A row's list has its factors, and LIST further on the places of their terms in a strip.
enum { LIST = LISTS / ROWS / 2 };

INLINE void addTerm(vec *sums, const float *strip, const float *entry) {
  const vec *terms = (const vec *)(strip + ((const int32_t *)entry)[LIST]);
  // With the address in one register, a load and its multiplication stay one operation.
  __asm__("" : "+r"(terms));
  EACH(v, VECTORS) sums[v] += *entry * terms[v];
}

// Bits and the outputs of a ReLU are mostly zeros, and those terms are skipped. One row's sums would wait on each other, so two take turns.
APART void sparseBlock(const Block *b) {
  for (size_t i = 0; i < b->rows; i += 2) {
    vec sums[2][VECTORS];
    size_t row[2] = {i, least(i + 1, b->rows - 1)}, shared = least(b->listed[i], b->listed[row[1]]);
    const float *list[2] = {b->lists + 2 * i * LIST, b->lists + 2 * row[1] * LIST};
    EACH(r, 2) load(sums[r], b, row[r], VECTORS);
    for (size_t e = 0; e < shared; e++) EACH(r, 2) addTerm(sums[r], b->strip, list[r] + e);
    EACH(r, 2) for (size_t e = shared; e < b->listed[row[r]]; e++) addTerm(sums[r], b->strip, list[r] + e);
    EACH(r, 2) store(sums[r], b, row[r], VECTORS);
  }
}

// Lists each row's non-zero entries, unless the first rows have so many that the dense routine is faster.
static int listIfSparse(float *lists, size_t *listed, Matrix left, size_t rows, size_t terms) {
  float turned[LANES * DEPTH];
  for (size_t i = 0, all = 0; i < rows; i++) {
    if (left.across != 1 && i % LANES == 0) transpose(turned, DEPTH, left.at + i, left.across, terms, least(LANES, rows - i));
    const float *row = left.across == 1 ? left.at + i * left.down : turned + i % LANES * DEPTH;
    float *factors = lists + 2 * i * LIST;
    int32_t *offsets = (int32_t *)factors + LIST;
    size_t count = 0, k = 0;
#if LANES == 16
    for (ints places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}; k + 16 <= terms; k += 16, places += 16) {
      vec values = *(const vec *)(row + k);
      __mmask16 kept = _mm512_cmpneq_ps_mask(values, splat(0));
      *(vec *)(factors + count) = _mm512_maskz_compress_ps(kept, values);
      *(ints *)(offsets + count) = (ints)_mm512_maskz_compress_epi32(kept, (__m512i)(places * (int32_t)STRIP));
      count += __builtin_popcount(kept);
    }
#endif
    for (; k < terms; k++) {
      factors[count] = row[k], offsets[count] = k * STRIP;
      count += row[k] != 0;
    }
    all += listed[i] = count;
    if (i == 1 && 2 * all > 3 * terms) return 0;
  }
  return 1;
}

// `out = first + left · right`, then a ReLU if `rectify`. `first` is a bias with a stride of 0, or `out` itself.
static void multiply(float *out, size_t outStride, const float *first, size_t firstStride, Matrix left, const float *right,
                     size_t rows, size_t depth, size_t width, int rectify, float *lists) {
  size_t listed[ROWS];
  for (size_t i = 0; i < rows; i += ROWS) {
    for (size_t k = 0; k == 0 || k < depth; k += DEPTH) {
      Block b = {.left = {left.at + i * left.down + k * left.across, left.down, left.across}, .lists = lists, .listed = listed,
                 .outStride = outStride, .firstStride = k ? outStride : firstStride, .rows = least(ROWS, rows - i),
                 .terms = least(DEPTH, depth - k), .rectify = rectify && k + DEPTH >= depth};
      int isSparse = VECTORS == 4 && width >= STRIP && listIfSparse(lists, listed, b.left, b.rows, b.terms);
      for (size_t j = 0; j < width; j += STRIP) {
        b.out = out + i * outStride + j, b.first = k ? b.out : first + i * firstStride + j;
        b.strip = right + j * depth + k * STRIP, b.room = least(STRIP, width - j);
        size_t vectors = (b.room + LANES - 1) / LANES;
        if (vectors == VECTORS) isSparse ? sparseBlock(&b) : denseStrip(&b);
        else if (vectors == 1) denseBlock(&b, 1);
        else if (VECTORS == 4) vectors == 2 ? denseBlock(&b, 2) : denseBlock(&b, VECTORS - 1);
      }
    }
  }
}
