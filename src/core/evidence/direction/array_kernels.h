// Loops over plain arrays; kernels.h has their contracts.

inline cdd::PolynomialSums advance_polynomial(const cdd::Recurrence& at, cdd::RecurrenceStep step,
                                              const double* current, double* previous) {
  Doubles square{};
  Doubles moment{};
  Doubles total{};
  const cdd::Recurrence own = at;
  for (std::size_t i = 0; i < own.count; i += kWidth) {
    const Doubles point = load(own.point + i);
    const Doubles next = step.current * (point - step.centre) * load(current + i) -
                         step.previous * load(previous + i);
    const Doubles mass = load(own.weight + i) * next * next;
    square += mass;
    moment += mass * point;
    total += load(own.total + i) * next;
    store(previous + i, next);
  }
  return {sum_lanes<double>(square), sum_lanes<double>(moment), sum_lanes<double>(total)};
}

// In (0, 1), from a number below 2^32.
COPULANET_INLINE Doubles uniform_of(Words half) { return (to_doubles(half) + 0.5) * 0x1p-32; }

inline void log_uniforms(const std::uint64_t* words, std::size_t count, double* out) {
  for (std::size_t i = 0; i < count; i += kWidth) {
    store(out + i, vector_log(uniform_of(load(words + i) >> 32U)));
  }
}

// Bailey's polar method: the squared radius is df (U^(-2 / df) - 1). Short loops overlap better
// than one long chain of functions.
inline void bivariate_t(const std::uint64_t* words, double df, MatrixView<double> points,
                        double* log_density) {
  double* const radius = points.column(0);
  const double power = 2 / df;
  log_uniforms(words, points.rows, radius);
  for (std::size_t i = 0; i < points.rows; i += kWidth) {
    store(log_density + i, load(log_density + i) + (1 + power) * load(radius + i));
    store(radius + i, df * (vector_exp(-power * load(radius + i)) - 1.0));
  }
  for (std::size_t i = 0; i < points.rows; i += kWidth) {
    store(radius + i, 0.5 * vector_log(load(radius + i)));
  }
  for (std::size_t i = 0; i < points.rows; i += kWidth) {
    const Doubles length = vector_exp(load(radius + i));
    const UnitVector direction = direction_of(uniform_of(load(words + i) & 0xFFFFFFFFULL));
    store(points.column(0) + i, length * direction.cosine);
    store(points.column(1) + i, length * direction.sine);
  }
}

inline void log_both_tails(const double* u, std::size_t count, double* log_u,
                           double* log_complement) {
  for (std::size_t i = 0; i < count; i += kWidth) {
    store(log_u + i, vector_log(load(u + i)));
    store(log_complement + i, vector_log(1.0 - load(u + i)));
  }
}
