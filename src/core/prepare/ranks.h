// Genes as ranks within groups of samples, and the scores that the engines model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace copulanet {

using Indices = std::vector<std::uint32_t>;

// Groups of samples within which ranks are taken.
struct Strata {
  // `labels` count from 1, and none is skipped.
  Strata(const int* labels, std::size_t n_samples);

  Indices of_sample;
  std::vector<Indices> members;
};

// A block is a set of tied samples of one stratum. Blocks are numbered by stratum and then by
// value, from 1: block 0 holds the missing values. Some blocks may be empty.
class RankedGene {
 public:
  RankedGene() = default;
  RankedGene(const std::vector<double>& values, const Strata& strata);

  // The block of each sample.
  Indices blocks(const Strata& strata) const;

  // The size of each block.
  const Indices& sizes() const { return sizes_; }

  // Stratum s has the blocks from `starts()[s]` up to `starts()[s + 1]`.
  const Indices& starts() const { return starts_; }

 private:
  void add_stratum(const std::vector<double>& values, const Indices& members);

  Indices samples_;  // those that are not zero
  Indices blocks_;   // of `samples_`
  Indices zero_blocks_;
  Indices sizes_{0};
  Indices starts_{1};
};

// Normal scores of rank / (n + 1), the Granger paper's Winsorised ones, or standardised values.
enum class Scale : std::uint8_t { kNormal, kWinsor, kNone };

// Threads may share one.
class Margins {
 public:
  Margins(Scale scale, const Strata& batches);

  // Ties share their mean rank, and NaN stays.
  std::vector<double> scores(std::vector<double> values) const;

 private:
  double score(double rank, double n) const;

  Scale scale_;
  const Strata& batches_;
  std::vector<std::vector<double>> by_half_rank_;  // for each batch, when no value is missing
};

}  // namespace copulanet
