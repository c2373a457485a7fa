// The standard normal distribution, safe on any thread.
#pragma once

#include <algorithm>
#include <cmath>

namespace copulanet {

inline double normal_upper_tail(double z) { return 0.5 * std::erfc(z * 0.7071067811865476); }

// Abramowitz and Stegun 26.2.23, then one step of Halley's method: within 1e-9 for p > 1e-9.
inline double normal_quantile(double p) {
  const double tail = std::min(p, 1 - p);
  const double t = std::sqrt(-2 * std::log(tail));
  double z = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                     (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  const double step = (normal_upper_tail(z) - tail) * 2.5066282746310002 * std::exp(z * z / 2);
  z += step / (1 - z * step / 2);
  return p < 0.5 ? -z : z;
}

}  // namespace copulanet
