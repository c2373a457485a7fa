#include "core/prepare/ranks.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/math/normal.h"
#include "core/math/order.h"
#include "core/prepare/constants.h"

namespace copulanet {

Strata::Strata(const int* labels, std::size_t n_samples)
    : of_sample(labels, labels + n_samples),
      members(*std::max_element(of_sample.begin(), of_sample.end())) {
  for (std::uint32_t i = 0; i < n_samples; ++i) members[--of_sample[i]].push_back(i);
}

RankedGene::RankedGene(const std::vector<double>& values, const Strata& strata) {
  const std::size_t stored = values.size() - std::count(values.begin(), values.end(), 0.0);
  samples_.reserve(stored);
  blocks_.reserve(stored);
  for (const Indices& members : strata.members) add_stratum(values, members);
  sizes_.shrink_to_fit();
}

void RankedGene::add_stratum(const std::vector<double>& values, const Indices& members) {
  // One entry stands for all the zeros.
  std::vector<double> entries{0.0};
  Indices samples{0};
  std::uint32_t zeros = 0;
  for (const std::uint32_t sample : members) {
    if (values[sample] == 0) {
      ++zeros;
    } else if (std::isnan(values[sample])) {
      samples_.push_back(sample);
      blocks_.push_back(0);
      ++sizes_[0];
    } else {
      entries.push_back(values[sample]);
      samples.push_back(sample);
    }
  }
  double previous = NAN;
  for (const std::uint32_t entry : sorted_order(entries.data(), entries.size())) {
    if (entries[entry] != previous) sizes_.push_back(0);
    previous = entries[entry];
    const auto block = static_cast<std::uint32_t>(sizes_.size() - 1);
    if (entry == 0) {
      zero_blocks_.push_back(block);
      sizes_.back() = zeros;
    } else {
      samples_.push_back(samples[entry]);
      blocks_.push_back(block);
      ++sizes_.back();
    }
  }
  starts_.push_back(static_cast<std::uint32_t>(sizes_.size()));
}

Indices RankedGene::blocks(const Strata& strata) const {
  Indices out(strata.of_sample.size(), zero_blocks_[0]);
  if (zero_blocks_.size() > 1) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = zero_blocks_[strata.of_sample[i]];
  }
  for (std::size_t i = 0; i < samples_.size(); ++i) out[samples_[i]] = blocks_[i];
  return out;
}

namespace {

void standardise(std::vector<double>& values, const Indices& members) {
  const auto mean = [&](auto of) {
    double sum = 0;
    double count = 0;
    for (const std::uint32_t i : members) {
      if (std::isnan(values[i])) continue;
      sum += of(values[i]);
      ++count;
    }
    return sum / count;
  };
  // Dividing by the size first keeps the squares of very large or small values finite.
  const double size = std::max(DBL_MIN, mean([](double x) { return std::abs(x); }));
  const double centre = mean([&](double x) { return x / size; });
  const double spread = std::sqrt(mean([&](double x) { return std::pow(x / size - centre, 2); }));
  for (const std::uint32_t i : members) {
    values[i] = (values[i] / size - centre) / (spread > kLeastSpread ? spread : HUGE_VAL);
  }
}

}  // namespace

Margins::Margins(Scale scale, const Strata& batches) : scale_(scale), batches_(batches) {
  for (const Indices& members : batches.members) {
    auto& scores = by_half_rank_.emplace_back(scale == Scale::kNone ? 0 : 2 * members.size() + 1);
    for (std::size_t half = 2; half < scores.size(); ++half) {
      scores[half] = score(static_cast<double>(half) / 2, static_cast<double>(members.size()));
    }
  }
}

double Margins::score(double rank, double n) const {
  if (scale_ == Scale::kNormal || n == 1) return normal_quantile(rank / (n + 1));
  const double clamp = 1 / (4 * std::pow(n, 0.25) * std::sqrt(M_PI * std::log(n)));
  return normal_quantile(std::clamp(rank / n, clamp, 1 - clamp));
}

std::vector<double> Margins::scores(std::vector<double> values) const {
  if (scale_ == Scale::kNone) {
    for (const Indices& members : batches_.members) standardise(values, members);
    return values;
  }
  const RankedGene ranks(values, batches_);
  const std::uint32_t* const sizes = ranks.sizes().data();
  std::vector<double> by_block(ranks.sizes().size(), NAN);
  for (std::size_t batch = 0; batch < by_half_rank_.size(); ++batch) {
    const std::uint32_t first = ranks.starts()[batch];
    const std::uint32_t last = ranks.starts()[batch + 1];
    const std::uint32_t n = std::accumulate(sizes + first, sizes + last, 0U);
    const bool complete = n == batches_.members[batch].size();
    for (std::uint32_t block = first, below = 0; block < last; below += sizes[block++]) {
      if (sizes[block] == 0) continue;
      const std::uint32_t half = 2 * below + sizes[block] + 1;
      by_block[block] = complete ? by_half_rank_[batch][half] : score(half / 2.0, n);
    }
  }
  const Indices blocks = ranks.blocks(batches_);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = by_block[blocks[i]];
  return values;
}

}  // namespace copulanet
