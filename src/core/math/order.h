// Sorting in linear time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace copulanet {

// The positions of `values` from the least to the greatest. There must be no NaN.
std::vector<std::uint32_t> sorted_order(const double* values, std::size_t n);

}  // namespace copulanet
