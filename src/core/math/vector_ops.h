// Vectors of kVectorBytes bytes, for kernels; see for_each_isa.h. Arithmetic, comparisons, `?:` and
// `[]` are the compiler's own.

template <class T>
struct VectorOf {
  using Type [[gnu::vector_size(kVectorBytes)]] = T;
};

template <class T>
using Vector = typename VectorOf<T>::Type;

template <class T>
constexpr std::size_t kLanes = kVectorBytes / sizeof(T);

template <class T>
inline Vector<T> load(const T* from) {
  Vector<T> value;
  std::memcpy(&value, from, kVectorBytes);
  return value;
}

template <class T>
inline void store(T* to, Vector<T> value) {
  std::memcpy(to, &value, kVectorBytes);
}

template <class T>
inline Vector<T> broadcast(T value) {
  return value - Vector<T>{};
}

template <class T>
struct PartOf {
  using Type [[gnu::vector_size(16)]] = T;
};

template <class T>
using Part = typename PartOf<T>::Type;

// Adding parts of 16 bytes takes no shuffles.
template <class T>
inline Part<T> sum_parts(Vector<T> value) {
  Part<T> parts[kVectorBytes / 16];
  std::memcpy(parts, &value, kVectorBytes);
  COPULANET_UNROLL
  for (std::size_t k = 1; k < kVectorBytes / 16; ++k) parts[0] += parts[k];
  return parts[0];
}

template <class T>
inline T sum_lanes(Vector<T> value) {
  const Part<T> part = sum_parts<T>(value);
  if constexpr (sizeof(T) == 4) {
    return (part[0] + part[2]) + (part[1] + part[3]);
  } else {
    return part[0] + part[1];
  }
}

template <class T>
inline T dot(const T* a, const T* b, std::size_t n) {
  constexpr std::size_t kStep = kLanes<T>;
  Vector<T> sums[4] = {};
  std::size_t i = 0;
  for (; i + 4 * kStep <= n; i += 4 * kStep) {
    COPULANET_UNROLL
    for (std::size_t k = 0; k < 4; ++k)
      sums[k] += load(a + i + k * kStep) * load(b + i + k * kStep);
  }
  for (; i + kStep <= n; i += kStep) sums[0] += load(a + i) * load(b + i);
  T total = sum_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; i < n; ++i) total += a[i] * b[i];
  return total;
}

// y += scale * x
template <class T>
inline void add_scaled(T* y, T scale, const T* x, std::size_t n) {
  std::size_t i = 0;
  for (; i + kLanes<T> <= n; i += kLanes<T>) store(y + i, load(y + i) + scale * load(x + i));
  for (; i < n; ++i) y[i] += scale * x[i];
}
