// A regulator's activity in each sample, from the normal scores of its known targets.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/prepare/expression.h"
#include "core/prepare/nuisance.h"

namespace copulanet {

struct Member {
  std::size_t gene;
  double weight;  // above 0
  int sign;       // 0 if it is not known
};

struct Regulon {
  std::vector<Member> members;
  std::optional<std::size_t> transcript;  // the regulator's own gene
};

// The weighted mean of the members' scores, free of the nuisance, and NaN where all are missing.
// A member of unknown sign is also weighted by how it follows the mean; if none has a sign, that
// gives their first principal component. Time follows the members' stored values.
std::vector<double> regulon_activity(const Expression& scores, const Regulon& regulon,
                                     const Nuisance<double>& nuisance);

}  // namespace copulanet
