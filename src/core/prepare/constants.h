// The constants of the prepare stage. R/prepare-constants.R has those that R uses.
#pragma once

namespace copulanet {

// A spread below this share of a gene's size is rounding error.
constexpr double kLeastSpread = 1e-13;

// Short memory is followed over this many lags, and over at most a third of the rows. The weights
// are flat over the first half of them, so that the lags that matter most are not shrunk.
constexpr int kShortLags = 16;
constexpr double kRowsPerShortLag = 3;

// Long memory changes slowly, so after every this many lags the grid of lags widens.
constexpr unsigned kLagsPerWidening = 16;

// Long memory ends once the autocorrelation has changed sign this often without reaching this
// squared z. Beyond that it is noise, which would add up.
constexpr int kMostCrossings = 2;
constexpr double kClearMemory = 9;

}  // namespace copulanet
