// The constants of the shapes that the Granger ranking fits.
#pragma once

#include <array>

namespace copulanet {

// Each lag counts this much of the one before.
constexpr double kLagDecay = 0.45;

// The map that restores a gene's shape bends at these normal scores; the ends lie beyond any. A
// change of slope costs as much as kBendPenalty samples, and chance lowers the residual sum of
// squares by about kChanceBend variances.
constexpr std::array<double, 7> kShapeKnots = {-100, -1.5, -0.75, 0, 0.75, 1.5, 100};
constexpr double kBendPenalty = 0.3;
constexpr double kChanceBend = 2;

}  // namespace copulanet
