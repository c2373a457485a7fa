// What the direct edges among genes can account for, beside their factors.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "core/prepare/factor_model.h"

namespace copulanet {

enum class FactorKind : std::uint8_t {
  kHidden,
  kLocal,    // a few direct edges can stand in for it
  kUnclear,  // too few genes follow it to tell
};

// A gene may be the neighbour of another if one of them is a regulator and it is not barred.
struct GeneRoles {
  std::vector<bool> is_regulator;
  std::vector<bool> barred;
};

struct Wiring {
  std::vector<FactorKind> kinds;
  double share;  // of the genes that have several clear partners beyond the hidden factors
};

// Chains and triangles of genes also give large eigenvalues, but there a gene's neighbours predict
// it better than the factor does.
Wiring find_wiring(const Correlations& correlations, const FactorModel& model, double df,
                   const GeneRoles& roles);

}  // namespace copulanet
