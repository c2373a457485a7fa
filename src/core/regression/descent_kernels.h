// The inner loops of the elastic-net solver; see for_each_isa.h. Lengths are whole vectors.

// Starts at row `first` and wraps around, so that the rows needed next are ready first.
inline void subtract_group(float* out, std::size_t n, std::size_t first,
                           const float* const* columns, const float* factors) {
  Vector<float> scaled[kGroup];
  const float* from[kGroup];
  COPULANET_UNROLL
  for (std::size_t k = 0; k < kGroup; ++k) {
    scaled[k] = broadcast(factors[k]);
    from[k] = columns[k];
  }
  for (std::size_t done = 0, i = first; done < n; done += kLanes<float>, i += kLanes<float>) {
    i = i < n ? i : 0;
    Vector<float> even = load(out + i);
    Vector<float> odd = {};
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kGroup; k += 2) {
      even -= scaled[k] * load(from[k] + i);
      odd += scaled[k + 1] * load(from[k + 1] + i);
    }
    store(out + i, even - odd);
  }
}

void subtract_columns(float* out, MatrixView<const float> matrix, const int* picks,
                      const float* factors, std::size_t count) {
  const float* columns[kGroup];
  float held[kGroup];
  std::size_t n_held = 0;
  for (std::size_t k = 0; k < count; ++k) {
    columns[n_held] = matrix.column(picks == nullptr ? k : picks[k]);
    held[n_held] = factors[k];
    n_held += factors[k] != 0 ? 1 : 0;
    if (n_held < kGroup) continue;
    subtract_group(out, matrix.rows, 0, columns, held);
    n_held = 0;
  }
  for (std::size_t k = 0; k < n_held; ++k) add_scaled(out, -held[k], columns[k], matrix.rows);
}

// Coordinates move one after another, but a group's changes reach the rest of the gradient at once.
// Each waits for the one before, so soft thresholding is written as the shortest chain of steps:
// the change is the median of the move that zeroes a coefficient and of those to either sign.
float sweep(const Coordinates& at, const Penalty& penalty) {
  const float stride = 1 / (1 + penalty.ridge);
  const float shrink = stride * penalty.lasso;
  const float decay = -stride * penalty.ridge;
  float largest = 0;
  for (std::size_t first = 0; first < at.gram.cols; first += kGroup) {
    const float* columns[kGroup];
    float changes[kGroup];
    float moved = 0;
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kGroup; ++k) {
      columns[k] = at.gram.column(first + k);
      const float old = at.coefficients[first + k];
      const float bound = shrink * at.penalty_factors[first + k];
      float gradient = at.gradient[first + k];
      COPULANET_UNROLL
      for (std::size_t j = 0; j < k; ++j) gradient -= columns[k][first + j] * changes[j];
      const float low = stride * gradient + (decay * old - bound);
      const float high = stride * gradient + (decay * old + bound);
      const float capped = high < -old ? high : -old;
      changes[k] = low > capped ? low : capped;
      at.coefficients[first + k] = old + changes[k];
      const float size = __builtin_fabsf(changes[k]);
      moved = size > moved ? size : moved;
    }
    const std::size_t next = (first + kGroup) / kLanes<float> * kLanes<float>;
    if (moved > 0) subtract_group(at.gradient, at.gram.rows, next, columns, changes);
    largest = moved > largest ? moved : largest;
  }
  return largest;
}

// out = matrix x, from row `first` on, with kVectors vectors of the result in registers.
template <std::size_t kVectors>
inline void multiply_rows(MatrixView<const float> matrix, std::size_t first, const float* x,
                          float* out) {
  for (; first + kVectors * kLanes<float> <= matrix.rows; first += kVectors * kLanes<float>) {
    Vector<float> sums[kVectors] = {};
    for (std::size_t j = 0; j < matrix.cols; ++j) {
      COPULANET_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v)
        sums[v] += x[j] * load(matrix.column(j) + first + v * kLanes<float>);
    }
    COPULANET_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) store(out + first + v * kLanes<float>, sums[v]);
  }
  if constexpr (kVectors > 1) {
    if (first < matrix.rows) multiply_rows<kVectors - 1>(matrix, first, x, out);
  }
}

inline float largest_lane(Vector<float> values) {
  float largest = values[0];
  COPULANET_UNROLL
  for (std::size_t k = 1; k < kLanes<float>; ++k)
    largest = values[k] > largest ? values[k] : largest;
  return largest;
}

// Writes how far each term is from its KKT condition, which is the steepest way down. Returns the
// sum of their squares, or 0 if none is as large as `tolerance`.
inline float steepest_way(const Coordinates& at, const Penalty& penalty, float tolerance,
                          float* way) {
  Vector<float> squares{};
  Vector<std::int32_t> large{};
  for (std::size_t i = 0; i < at.gram.rows; i += kLanes<float>) {
    const Vector<float> now = load(at.coefficients + i);
    const Vector<float> slope = load(at.gradient + i) - penalty.ridge * now;
    const Vector<float> bound = penalty.lasso * load(at.penalty_factors + i);
    const auto rising = (now > 0) | ((now == 0) & (slope > bound));
    const auto falling = (now < 0) | ((now == 0) & (slope < -bound));
    const Vector<float> excess = rising ? slope - bound : falling ? slope + bound : 0;
    store(way + i, excess);
    squares += excess * excess;
    large |= excess * excess >= tolerance * tolerance;
  }
  return sum_lanes<std::int32_t>(large) == 0 ? 0 : sum_lanes<float>(squares);
}

// Moves to the lowest point along `direction`, on which the objective falls at the rate `fall`, but
// no further than where a coefficient reaches 0. Returns whether it got there.
inline bool line_search(const Coordinates& at, float ridge, const float* direction, float fall,
                        float* pushed) {
  multiply_rows<10>(at.gram, 0, direction, pushed);
  Vector<float> curvature{};
  Vector<float> nearness{};
  for (std::size_t i = 0; i < at.gram.rows; i += kLanes<float>) {
    const Vector<float> step = load(direction + i);
    const Vector<float> now = load(at.coefficients + i);
    curvature += step * (load(pushed + i) + ridge * step);
    const Vector<float> rate = step / (now == 0 ? __builtin_inff() : -now);
    nearness = rate > nearness ? rate : nearness;
  }
  const float shortness = sum_lanes<float>(curvature) / fall;
  const float nearest = largest_lane(nearness);
  const float length = 1 / (nearest > shortness ? nearest : shortness);
  for (std::size_t i = 0; i < at.gram.rows; i += kLanes<float>) {
    const Vector<float> now = load(at.coefficients + i);
    const Vector<float> next = now + length * load(direction + i);
    store(at.coefficients + i, (next - 1e-6F * now) * now < 0 ? 0 : next);
    store(at.gradient + i, load(at.gradient + i) - length * load(pushed + i));
  }
  return nearest < shortness;
}

bool conjugate_descent(const Coordinates& at, const Penalty& penalty, float tolerance, int most,
                       float* scratch) {
  const std::size_t n = at.gram.rows;
  float* const direction = scratch + n;
  std::memset(direction, 0, n * sizeof(float));
  float kept = 0;
  for (int round = 0; round < most; ++round) {
    const float fall = steepest_way(at, penalty, tolerance, scratch);
    if (fall == 0) return true;
    for (std::size_t i = 0; i < n; i += kLanes<float>)
      store(direction + i, load(scratch + i) + kept * fall * load(direction + i));
    kept = line_search(at, penalty.ridge, direction, fall, scratch) ? 1 / fall : 0;
  }
  return false;
}

void column_products(MatrixView<const float> matrix, const float* with, const int* picks,
                     std::size_t count, float* out) {
  constexpr std::size_t kAtOnce = 4;
  const auto column = [&](std::size_t k) { return matrix.column(picks[k < count ? k : 0]); };
  for (std::size_t first = 0; first < count; first += kAtOnce) {
    const float* columns[kAtOnce];
    const float* next[kAtOnce];
    Vector<float> sums[kAtOnce] = {};
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kAtOnce; ++k) {
      columns[k] = column(first + k);
      next[k] = column(first + k + kAtOnce);
    }
    for (std::size_t line = 0; line < matrix.rows; line += 16) {
      COPULANET_UNROLL
      for (std::size_t k = 0; k < kAtOnce; ++k) {
        __builtin_prefetch(next[k] + line);
        COPULANET_UNROLL
        for (std::size_t i = 0; i < 16; i += kLanes<float>)
          sums[k] += load(columns[k] + line + i) * load(with + line + i);
      }
    }
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kAtOnce; ++k) {
      if (first + k < count) out[first + k] = sum_lanes<float>(sums[k]);
    }
  }
}

// The positions are written four at a time, needed or not, which spares a branch for each.
std::size_t find_above(const float* values, std::size_t n, float limit, int* found) {
  std::size_t n_found = 0;
  for (std::size_t i = 0; i < n; i += 64) {
    std::uint64_t left = 0;
    COPULANET_UNROLL
    for (std::size_t k = 0; k < 64; k += kLanes<float>) {
      if (i + k >= n) break;
      const Vector<float> some = load(values + i + k);
      left |= std::uint64_t{lanes_above(some * some, limit * limit)} << k;
    }
    while (left != 0) {
      COPULANET_UNROLL
      for (int k = 0; k < 4; ++k, left &= left - 1) {
        found[n_found] = static_cast<int>(i) + __builtin_ctzll(left | 1ULL << 63U);
        n_found += left != 0 ? 1 : 0;
      }
    }
  }
  return n_found;
}
