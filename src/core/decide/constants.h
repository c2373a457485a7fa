// The constants of the decide stage. R/decide-constants.R has those that R uses.
#pragma once

namespace copulanet {

// An edge votes for its regulator as a hub with its strength above what chance often gives, capped
// so that one target alone cannot make a hub. Every edge has a small base vote.
constexpr double kChanceStrength = 3;
constexpr double kMostStrength = 50;
constexpr double kBaseVote = 0.1;

// Votes are rounded to this many steps a unit, so that their sums are exact in any order.
constexpr double kVoteSteps = 64;

// The fewest targets that rate a regulator, and the fewest regulators that show a spread.
constexpr double kLeastRated = 3;

// Keeps the odds of a regulator with no votes above 0.
constexpr double kMostReliability = 0.999;

}  // namespace copulanet
