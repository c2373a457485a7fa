// The loops of chunks.h; see for_each_isa.h.

#include "core/math/special_kernels.h"

constexpr std::size_t kStep = kLanes<float>;

// The sums of a tile fill three quarters of the registers.
constexpr std::size_t kTileLeft = kVectorBytes == 64 ? 4 : 3;
constexpr std::size_t kTileRight = kVectorBytes == 64 ? 6 : 4;

// Within each four lanes: the sums of neighbouring pairs, those of `a` and then those of `b`.
// Compilers make two shuffles of it.
template <std::size_t... kLane>
COPULANET_INLINE Floats add_pairs(Floats a, Floats b, std::index_sequence<kLane...> /*lanes*/) {
  return Floats{(kLane % 4 < 2 ? a : b)[kLane / 4 * 4 + kLane % 2 * 2]...} +
         Floats{(kLane % 4 < 2 ? a : b)[kLane / 4 * 4 + kLane % 2 * 2 + 1]...};
}

// out[i] += the sum of the lanes of sums[i], for up to four at once.
template <std::size_t kCount>
COPULANET_INLINE void add_lane_sums(const Floats (&sums)[kCount], float* out) {
  constexpr std::make_index_sequence<kStep> kAll;
  const Floats mixed = add_pairs(add_pairs(sums[0], sums[1 % kCount], kAll),
                                 add_pairs(sums[2 % kCount], sums[3 % kCount], kAll), kAll);
  Part<float> totals = sum_parts<float>(mixed);
  if constexpr (kCount == 4) {
    Part<float> before;
    std::memcpy(&before, out, sizeof before);
    totals += before;
    std::memcpy(out, &totals, sizeof totals);
  } else {
    COPULANET_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) out[i] += totals[i];
  }
}

template <std::size_t kLeft, std::size_t kRight>
COPULANET_INLINE void add_tile(MatrixView<const float> a, MatrixView<const float> b,
                               MatrixView<float> out) {
  Floats sums[kRight][kLeft] = {};
  const std::size_t whole = a.rows / kStep * kStep;
  for (std::size_t row = 0; row < whole; row += kStep) {
    Floats left[kLeft];
    COPULANET_UNROLL
    for (std::size_t i = 0; i < kLeft; ++i) left[i] = load(a.column(i) + row);
    COPULANET_UNROLL
    for (std::size_t j = 0; j < kRight; ++j) {
      const Floats right = load(b.column(j) + row);
      COPULANET_UNROLL
      for (std::size_t i = 0; i < kLeft; ++i) sums[j][i] += left[i] * right;
    }
  }
  COPULANET_UNROLL
  for (std::size_t j = 0; j < kRight; ++j) add_lane_sums(sums[j], out.column(j));
  for (std::size_t row = whole; row < a.rows; ++row) {
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kLeft * kRight; ++k)
      out.column(k / kLeft)[k % kLeft] += a.column(k % kLeft)[row] * b.column(k / kLeft)[row];
  }
}

// All of `a` against the first kRight columns of `b`, whose next columns are fetched meanwhile.
template <std::size_t kRight>
void add_strip(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> out) {
  std::size_t i = 0;
  for (std::size_t ahead = 0; i + kTileLeft <= a.cols && i + kTileLeft + 1 != a.cols;
       i += kTileLeft, ahead += 16) {
    if (ahead < b.rows && b.cols >= 2 * kRight) {
      COPULANET_UNROLL
      for (std::size_t j = 0; j < kRight; ++j) __builtin_prefetch(b.column(kRight + j) + ahead);
    }
    add_tile<kTileLeft, kRight>(a.columns(i, kTileLeft), b, out.row_range(i, kTileLeft));
  }
  for (; i + 2 <= a.cols; i += 2) add_tile<2, kRight>(a.columns(i, 2), b, out.row_range(i, 2));
  if (i < a.cols) add_tile<1, kRight>(a.columns(i, 1), b, out.row_range(i, 1));
}

inline void add_products(MatrixView<const float> a, MatrixView<const float> b,
                         MatrixView<float> out) {
  std::size_t j = 0;
  for (; j + kTileRight <= b.cols; j += kTileRight)
    add_strip<kTileRight>(a, b.columns(j, b.cols - j), out.columns(j, kTileRight));
  for (; j + 4 <= b.cols; j += 4) add_strip<4>(a, b.columns(j, 4), out.columns(j, 4));
  for (; j < b.cols; ++j) add_strip<1>(a, b.columns(j, 1), out.columns(j, 1));
}

// Does the rows from `row` that fill tiles of kVectors vectors, and returns the first row left.
template <std::size_t kVectors, std::size_t kColumns>
COPULANET_INLINE std::size_t subtract_tiles(MatrixView<const float> a, MatrixView<const float> b,
                                            MatrixView<float> out, std::size_t row) {
  for (; row + kVectors * kStep <= a.rows; row += kVectors * kStep) {
    Floats values[kColumns * kVectors];
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kColumns * kVectors; ++k)
      values[k] = load(out.column(k / kVectors) + row + k % kVectors * kStep);
    for (std::size_t i = 0; i < a.cols; ++i) {
      COPULANET_UNROLL
      for (std::size_t k = 0; k < kColumns * kVectors; ++k)
        values[k] -= load(a.column(i) + row + k % kVectors * kStep) * b.column(k / kVectors)[i];
    }
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kColumns * kVectors; ++k)
      store(out.column(k / kVectors) + row + k % kVectors * kStep, values[k]);
  }
  return row;
}

template <std::size_t kVectors, std::size_t kColumns>
void subtract_strip(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> out) {
  std::size_t row = subtract_tiles<kVectors, kColumns>(a, b, out, 0);
  for (row = subtract_tiles<1, kColumns>(a, b, out, row); row < a.rows; ++row) {
    for (std::size_t i = 0; i < a.cols; ++i) {
      COPULANET_UNROLL
      for (std::size_t j = 0; j < kColumns; ++j)
        out.column(j)[row] -= a.column(i)[row] * b.column(j)[i];
    }
  }
}

inline void subtract_product(MatrixView<const float> a, MatrixView<const float> b,
                             MatrixView<float> out) {
  std::size_t j = 0;
  for (; j + 4 <= out.cols; j += 4) subtract_strip<3, 4>(a, b.columns(j, 4), out.columns(j, 4));
  for (; j < out.cols; ++j) subtract_strip<8, 1>(a, b.columns(j, 1), out.columns(j, 1));
}

inline float sum_of(const float* values, std::size_t n) {
  Floats sums[2] = {};
  std::size_t i = 0;
  for (; i + 2 * kStep <= n; i += 2 * kStep) {
    sums[0] += load(values + i);
    sums[1] += load(values + i + kStep);
  }
  float sum = i > 0 ? sum_lanes<float>(sums[0] + sums[1]) : 0;
  for (; i < n; ++i) sum += values[i];
  return sum;
}

inline void add_level_sums(const Stretch* stretches, std::size_t n, MatrixView<const float> columns,
                           MatrixView<double> sums) {
  for (std::size_t j = 0; j < columns.cols; ++j) {
    for (const Stretch* at = stretches; at < stretches + n; ++at) {
      const float* const values = columns.column(j) + at->first;
      sums.column(j)[at->level] += at->count == 1 ? *values : sum_of(values, at->count);
    }
  }
}

inline void subtract_levels(const Stretch* stretches, std::size_t n, MatrixView<const float> values,
                            MatrixView<float> columns) {
  for (std::size_t j = 0; j < columns.cols; ++j) {
    for (const Stretch* at = stretches; at < stretches + n; ++at) {
      const float value = values.column(j)[at->level];
      float* row = columns.column(j) + at->first;
      const float* const last = row + at->count - 1;
      for (; row + kStep <= last; row += kStep) store(row, load(row) - value);
      for (; row < last; ++row) *row -= value;
      *row -= value;
    }
  }
}

// Fills the other columns from the first, a vector of rows at a time. The last few rows also go
// through a vector, so that equal values give equal results.
template <class Fill>
COPULANET_INLINE void fill_from_first(MatrixView<float> columns, Fill fill) {
  constexpr std::size_t kMostColumns = 8;
  std::size_t row = 0;
  for (; row + kStep <= columns.rows; row += kStep) fill(columns.row_range(row, kStep));
  if (row == columns.rows) return;
  float rest[kMostColumns][kStep] = {};
  const std::size_t bytes = (columns.rows - row) * sizeof(float);
  std::memcpy(rest[0], columns.data + row, bytes);
  fill(MatrixView<float>{rest[0], kStep, columns.cols});
  for (std::size_t j = 1; j < columns.cols; ++j)
    std::memcpy(columns.column(j) + row, rest[j], bytes);
}

struct RankPolynomials {
  COPULANET_INLINE void operator()(MatrixView<float> rows) const {
    const Floats t = vector_erf(load(rows.data) * 0.70710678F);
    store(rows.column(1), 1.5F * t * t - 0.5F);
    if (rows.cols > 2) store(rows.column(2), (2.5F * t * t - 1.5F) * t);
    if (rows.cols > 3) store(rows.column(3), (4.375F * t * t - 3.75F) * t * t + 0.375F);
  }
};

inline void write_rank_polynomials(MatrixView<float> columns) {
  fill_from_first(columns, RankPolynomials{});
}

struct SquashedPowers {
  float squash;

  COPULANET_INLINE void operator()(MatrixView<float> rows) const {
    const Floats x = load(rows.data);
    const Floats squashed = x * inverse_root(x * x + squash);
    Floats previous = broadcast(1.0F);
    Floats current = squashed;
    for (std::size_t j = 1; j < rows.cols; ++j) {
      const Floats next = (squashed + squashed) * current - previous;
      store(rows.column(j), next);
      previous = current;
      current = next;
    }
  }
};

inline void write_squashed_powers(MatrixView<float> columns, float squash) {
  fill_from_first(columns, SquashedPowers{squash});
}
