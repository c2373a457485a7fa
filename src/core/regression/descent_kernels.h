// The inner loops of coordinate descent; see for_each_isa.h. Lengths are whole vectors.

inline void subtract_group(float* out, std::size_t n, const float* const* columns,
                           const float* factors) {
  Vector<float> scaled[kGroup];
  const float* from[kGroup];
  COPULANET_UNROLL
  for (std::size_t k = 0; k < kGroup; ++k) {
    scaled[k] = broadcast(factors[k]);
    from[k] = columns[k];
  }
  for (std::size_t i = 0; i < n; i += kLanes<float>) {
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
    subtract_group(out, matrix.rows, columns, held);
    n_held = 0;
  }
  for (std::size_t k = 0; k < n_held; ++k) add_scaled(out, -held[k], columns[k], matrix.rows);
}

// Coordinates move one after another, but a group's changes reach the rest of the gradient at once.
float sweep(const Coordinates& at, const Penalty& penalty) {
  const float stride = 1 / (1 + penalty.ridge);
  const float shrink = stride * penalty.lasso;
  float largest = 0;
  for (std::size_t first = 0; first < at.gram.cols; first += kGroup) {
    const float* columns[kGroup];
    float pushes[kGroup];
    float changes[kGroup];
    float moved = 0;
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kGroup; ++k) {
      columns[k] = at.gram.column(first + k);
      const float old = at.coefficients[first + k];
      float goal = stride * (old + at.gradient[first + k]);
      COPULANET_UNROLL
      for (std::size_t j = 0; j < k; ++j) goal -= columns[k][first + j] * pushes[j];
      const float bound = shrink * at.penalty_factors[first + k];
      const float below = goal < bound ? goal : bound;
      const float updated = goal - (below > -bound ? below : -bound);
      at.coefficients[first + k] = updated;
      changes[k] = updated - old;
      pushes[k] = stride * changes[k];
      const float size = __builtin_fabsf(changes[k]);
      moved = size > moved ? size : moved;
    }
    if (moved > 0) subtract_group(at.gradient, at.gram.rows, columns, changes);
    largest = moved > largest ? moved : largest;
  }
  return largest;
}

void column_products(MatrixView<const float> matrix, const float* with, const int* picks,
                     std::size_t count, float* out) {
  for (std::size_t k = 0; k < count; ++k) out[k] = dot(matrix.column(picks[k]), with, matrix.rows);
}

std::size_t find_above(const float* values, std::size_t n, float limit, int* found) {
  std::size_t n_found = 0;
  const Vector<float> bound = broadcast(limit * limit);
  for (std::size_t i = 0; i < n; i += kLanes<float>) {
    const Vector<float> value = load(values + i);
    const auto above = value * value > bound;
    std::uint64_t words[kVectorBytes / 8];
    std::memcpy(words, &above, kVectorBytes);
    std::uint64_t any = 0;
    COPULANET_UNROLL
    for (const std::uint64_t word : words) any |= word;
    if (any == 0) continue;
    for (std::size_t lane = i; lane < i + kLanes<float>; ++lane) {
      found[n_found] = static_cast<int>(lane);
      n_found += values[lane] * values[lane] > limit * limit ? 1 : 0;
    }
  }
  return n_found;
}
