// Metropolis-Hastings for one regression.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "core/evidence/direction/diagnostics.h"
#include "core/evidence/direction/regression.h"

namespace copulanet::cdd {

// The C++ standard fixes this engine's output, unlike that of its distributions.
using Engine = std::mt19937_64;

// The key is the FNV-1a hash of the seed and both names.
inline Engine stream(std::int32_t seed, const std::string& from, const std::string& to) {
  std::uint64_t key = 0xCBF29CE484222325ULL;
  std::string text = std::to_string(seed);
  text.append(1, '\0').append(from).append(1, '\0').append(to);
  for (const char byte : text) {
    key = (key ^ static_cast<unsigned char>(byte)) * 0x100000001B3ULL;
  }
  return Engine(key);
}

// Posterior draws, one chain after another, or bootstrap replicates.
struct Draws {
  std::vector<double> rho2;
  std::vector<Parameters> parameters;  // only if asked for
  bool mixed = true;
  Mixing mixing{};
};

class Sampler {
 public:
  explicit Sampler(const SamplerOptions& options)
      : options_(options), diagnostics_(options.chains, options.draws) {}

  // Starts again with more steps between draws, a few times at most, until rho2 has mixed.
  Draws operator()(const Regression& regression, Engine engine, bool keep_parameters) const;

 private:
  SamplerOptions options_;
  Diagnostics diagnostics_;
};

}  // namespace copulanet::cdd
