// Tests a block of targets against their regulators, by matrix products.
#pragma once

#include <cstddef>
#include <vector>

#include "core/decide/shortlist.h"
#include "core/evidence/dependence/dependence.h"
#include "core/prepare/ranks.h"

namespace copulanet::cdd {

struct Candidates {
  const std::vector<TestedGene>& genes;
  const Samples& samples;
  std::vector<Target> targets;
  int n_regulators;  // they are the first genes
  // For each target, the regulators that it is paired with. Empty: every one.
  std::vector<Indices> partners;
  double fdr;
};

// The tests of `count` targets, from the `first`.
std::vector<std::vector<Dependence>> screen_targets(const Candidates& candidates, std::size_t first,
                                                    std::size_t count);

}  // namespace copulanet::cdd
