// The package's kernels, beside a loop that does nothing but multiply-adds.
#include "core/evidence/direction/all_kernels.h"

// Returns how many it did, on doubles.
inline double multiply_adds(std::size_t rounds) {
  Doubles sums[12];
  for (std::size_t k = 0; k < 12; ++k) sums[k] = broadcast(static_cast<double>(k));
  for (std::size_t round = 0; round < rounds; ++round) {
    COPULANET_UNROLL
    for (Doubles& sum : sums) sum = sum * 0.999 + 0.5;
  }
  for (std::size_t k = 1; k < 12; ++k) sums[0] += sums[k];
  return sums[0][0] > 0 ? 12.0 * kWidth * static_cast<double>(rounds) : 0;
}
