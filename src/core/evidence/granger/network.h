// From targets to their evidence: find the parents, test every regulator, and rank.
#pragma once

#include <vector>

#include "core/decide/shortlist.h"
#include "core/evidence/granger/path_choice.h"

namespace copulanet {

struct LaggedEvidence : Evidence {
  double coefficient;
  bool chosen;  // by a rule other than the false discovery rate
  bool copy;    // the target is all but a lagged copy of the regulator
};

// An entry a target.
struct Choices {
  std::vector<Choice> regulators;
  Eigen::MatrixXd lag_evidence;  // lags x targets: the largest for a term of its model
};

// The choice alone, which costs no tests.
Choices choose_regulators(const Problem& problem, const Selection& selection,
                          const Threads& threads);

struct LaggedNetwork {
  std::vector<std::vector<LaggedEvidence>> evidence;
  std::vector<Choice> choices;
  std::vector<int> tested;  // 0 where too little is left beyond the target's own past
};

// `ranked` says that the frame holds normal scores.
LaggedNetwork weigh_edges(const Problem& problem, const Selection& selection, bool ranked,
                          Shortlist& shortlist, const Threads& threads);

}  // namespace copulanet
