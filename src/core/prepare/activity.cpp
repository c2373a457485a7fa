#include "core/prepare/activity.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/math/arrays.h"
#include "core/prepare/constants.h"

namespace copulanet {

namespace {

// use(sample, value) for each stored value of a gene; they differ from its scores by a level in
// each batch, which the nuisance removes.
template <class Use>
void for_each_stored(const Expression& scores, std::size_t gene, Use use) {
  const Entries entries = scores.entries(gene);
  for (std::size_t k = 0; k < entries.count; ++k) use(entries.sample(k), entries.values[k]);
}

// The same, with a missing value taken for a score of 0.
template <class Use>
void for_each_filled(const Expression& scores, std::size_t gene, Use use) {
  const auto filling = [&](std::size_t i) {
    return scores.is_sparse() ? -scores.zeros_of(gene)[scores.batches[i] - 1] : 0;
  };
  for_each_stored(scores, gene,
                  [&](std::size_t i, double x) { use(i, std::isnan(x) ? filling(i) : x); });
}

class Activity {
 public:
  Activity(const Expression& scores, const Nuisance<double>& nuisance)
      : scores_(scores), nuisance_(nuisance), values_(scores.n_samples) {}

  void set_to_mean(const std::vector<Member>& members, const std::vector<double>& weights) {
    double total = 0;
    for (const double weight : weights) total += std::abs(weight);
    std::fill(values_.begin(), values_.end(), 0);
    for (std::size_t k = 0; k < members.size() && total > 0; ++k) {
      const double weight = weights[k] / total;
      for_each_filled(scores_, members[k].gene,
                      [&](std::size_t i, double x) { values_[i] += weight * x; });
    }
    nuisance_.remove(values_.data());
  }

  double product(std::size_t gene) const {
    double sum = 0;
    for_each_filled(scores_, gene, [&](std::size_t i, double x) { sum += x * values_[i]; });
    return sum;
  }

  // The correlation with a gene, as a normal deviate.
  double deviate(std::size_t gene) const {
    Activity alone(scores_, nuisance_);
    alone.set_to_mean({{gene, 1, 1}}, {1});
    const double squares =
        dot(values_.data(), values_.data(), values_.size()) * alone.product(gene);
    if (squares <= 0) return 0;
    return product(gene) * std::sqrt(static_cast<double>(values_.size()) / squares);
  }

  const std::vector<double>& values() const { return values_; }

 private:
  const Expression& scores_;
  const Nuisance<double>& nuisance_;
  std::vector<double> values_;
};

// Without any sign the start is a mean, tilted so that opposite members cannot cancel exactly.
std::vector<double> first_weights(const std::vector<Member>& members, bool any_sign) {
  std::vector<double> weights;
  for (const Member& member : members) {
    const double place = static_cast<double>(weights.size()) / static_cast<double>(members.size());
    weights.push_back(member.weight * (any_sign ? member.sign : 1 + kStartTilt * place));
  }
  return weights;
}

// One step of the power method, for the members of unknown sign.
void follow(const Activity& activity, const std::vector<Member>& members,
            std::vector<double>& weights) {
  std::vector<double> loadings;
  double largest = 0;
  for (const Member& member : members) {
    loadings.push_back(activity.product(member.gene));
    largest = std::max(largest, std::abs(loadings.back()));
  }
  for (std::size_t k = 0; k < members.size() && largest > 0; ++k) {
    if (members[k].sign == 0) weights[k] = members[k].weight * loadings[k] / largest;
  }
}

// An activity rises with the regulator's transcript where that clearly follows it one way or the
// other, and else with most of its targets.
bool is_upside_down(const Activity& activity, const Regulon& regulon,
                    const std::vector<double>& weights) {
  const double deviate = regulon.transcript ? activity.deviate(*regulon.transcript) : 0;
  if (std::abs(deviate) > kClearTranscript) return deviate < 0;
  return std::accumulate(weights.begin(), weights.end(), 0.0) < 0;
}

void mark_missing(const Expression& scores, const std::vector<Member>& members,
                  std::vector<double>& values) {
  std::vector<std::size_t> n_missing(values.size());
  for (std::size_t k = 0; k < members.size(); ++k) {
    bool any = false;
    for_each_stored(scores, members[k].gene, [&](std::size_t i, double x) {
      if (std::isnan(x) && n_missing[i]++ == k) any = true;
    });
    if (!any) return;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (n_missing[i] == members.size()) values[i] = NAN;
  }
}

}  // namespace

std::vector<double> regulon_activity(const Expression& scores, const Regulon& regulon,
                                     const Nuisance<double>& nuisance) {
  const std::vector<Member>& members = regulon.members;
  const auto has_sign = [](const Member& member) { return member.sign != 0; };
  const bool any_sign = std::any_of(members.begin(), members.end(), has_sign);
  const int steps = std::all_of(members.begin(), members.end(), has_sign) ? 0 : kPowerSteps;
  std::vector<double> weights = first_weights(members, any_sign);
  Activity activity(scores, nuisance);
  activity.set_to_mean(members, weights);
  for (int step = 0; step < steps; ++step) {
    follow(activity, members, weights);
    activity.set_to_mean(members, weights);
  }
  std::vector<double> values = activity.values();
  if (!any_sign && is_upside_down(activity, regulon, weights))
    std::transform(values.begin(), values.end(), values.begin(), std::negate<>());
  mark_missing(scores, members, values);
  return values;
}

}  // namespace copulanet
