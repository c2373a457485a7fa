// The loops of arrays.h; see for_each_isa.h.

template <class T>
T lagged_dot(const T* x, const T* room, std::size_t steps, std::size_t n) {
  const auto least = static_cast<T>(steps);
  Vector<T> sums[2] = {};
  std::size_t i = 0;
  while (i + 2 * kLanes<T> <= n) {
    COPULANET_UNROLL
    for (Vector<T>& sum : sums) {
      sum += (load(room + i) >= least ? load(x + i) : Vector<T>{}) * load(x + i + steps);
      i += kLanes<T>;
    }
  }
  T total = sum_lanes<T>(sums[0] + sums[1]);
  for (; i < n; ++i) total += room[i] >= least ? x[i] * x[i + steps] : 0;
  return total;
}

inline void lagged_products(const float* x, std::size_t n, float* out) {
  Vector<float> sums[kLagsAtOnce] = {};
  for (std::size_t i = 0; i < n; i += kLanes<float>) {
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kLagsAtOnce / 2; ++k) sums[k] += load(x + i) * load(x + i + k + 1);
  }
  for (std::size_t i = 0; i < n; i += kLanes<float>) {
    COPULANET_UNROLL
    for (std::size_t k = kLagsAtOnce / 2; k < kLagsAtOnce; ++k)
      sums[k] += load(x + i) * load(x + i + k + 1);
  }
  COPULANET_UNROLL
  for (std::size_t k = 0; k < kLagsAtOnce; ++k) out[k] = sum_lanes<float>(sums[k]);
}

// Does the rows from `i` that fill kVectors vectors, and returns the first row left.
template <std::size_t kVectors>
inline std::size_t subtract_row_tiles(float* y, MatrixView<const float> a, const float* b,
                                      std::size_t i) {
  for (; i + kVectors * kLanes<float> <= a.rows; i += kVectors * kLanes<float>) {
    Vector<float> left[kVectors];
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kVectors; ++k) left[k] = load(y + i + k * kLanes<float>);
    for (std::size_t j = 0; j < a.cols; ++j) {
      COPULANET_UNROLL
      for (std::size_t k = 0; k < kVectors; ++k) {
        const std::size_t at = j * a.stride + i + k * kLanes<float>;
        left[k] -= load(a.data + at) * load(b + at);
      }
    }
    COPULANET_UNROLL
    for (std::size_t k = 0; k < kVectors; ++k) store(y + i + k * kLanes<float>, left[k]);
  }
  return i;
}

inline void subtract_row_products(float* y, MatrixView<const float> a, const float* b) {
  std::size_t i = subtract_row_tiles<1>(y, a, b, subtract_row_tiles<8>(y, a, b, 0));
  for (; i < a.rows; ++i) {
    for (std::size_t j = 0; j < a.cols; ++j) y[i] -= a.column(j)[i] * b[j * a.stride + i];
  }
}

inline void multiply(float* y, const float* x, std::size_t n) {
  std::size_t i = 0;
  for (; i + kLanes<float> <= n; i += kLanes<float>) store(y + i, load(y + i) * load(x + i));
  for (; i < n; ++i) y[i] *= x[i];
}

inline void rescale(float* y, float scale, std::size_t n) {
  std::size_t i = 0;
  for (; i + kLanes<float> <= n; i += kLanes<float>) store(y + i, load(y + i) * scale);
  for (; i < n; ++i) y[i] *= scale;
}

inline float dot_of_squares(const float* a, const float* b, std::size_t n) {
  Vector<float> sum{};
  std::size_t i = 0;
  for (; i + kLanes<float> <= n; i += kLanes<float>) {
    const Vector<float> product = load(a + i) * load(b + i);
    sum += product * product;
  }
  float total = sum_lanes<float>(sum);
  for (; i < n; ++i) total += (a[i] * b[i]) * (a[i] * b[i]);
  return total;
}
