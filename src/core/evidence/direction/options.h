// What the user chose.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace copulanet::cdd {

enum class Model : std::uint8_t { kFlexible, kLinear, kLinked };

// b0, b1 ~ N(0, line_sd^2); the term of degree j ~ N(0, (curve_sd / (j - 1))^2);
// kappa ~ Gamma(kappa_shape, kappa_rate).
struct Priors {
  double line_sd;
  double curve_sd;
  double kappa_shape;
  double kappa_rate;
};

struct SamplerOptions {
  bool random_walk;
  std::size_t chains;
  std::size_t draws;  // kept in each chain
  double min_ess;
};

struct FitOptions {
  Model model;
  bool bayes;
  bool match_ties;
  Priors priors;
  SamplerOptions sampler;
  std::size_t resamples;
  double level;
  std::int32_t seed;
};

// The data of one pair allow no fit. Any other error ends the whole job.
struct UnfittablePair : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The fewest samples that a pair is tested or fitted on.
constexpr std::size_t kMinSamples = 5;

}  // namespace copulanet::cdd
