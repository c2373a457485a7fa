#include "core/evidence/direction/diagnostics.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/evidence/direction/kernels.h"
#include "core/math/normal.h"
#include "core/math/order.h"
#include "core/prepare/ranks.h"

namespace copulanet::cdd {

namespace {

// Chains of equal length, each centred on its own mean.
class Chains {
 public:
  Chains(std::vector<double> values, std::size_t length)
      : values_(std::move(values)), length_(length), n_(static_cast<double>(length)) {
    const std::vector<double> ones(length, 1);
    const auto count = static_cast<double>(values_.size()) / n_;
    double sum = 0;
    double squares = 0;
    for (std::size_t first = 0; first < values_.size(); first += length) {
      const double mean = dot(&values_[first], ones.data(), length) / n_;
      add_scaled(&values_[first], -mean, ones.data(), length);
      sum += mean;
      squares += mean * mean;
    }
    within_ = autocovariance(0) * n_ / (n_ - 1);
    pooled_ = within_ * (n_ - 1) / n_ + (squares - sum * sum / count) / (count - 1);
  }

  double rhat() const { return pooled_ > 0 ? std::sqrt(pooled_ / std::max(within_, 1e-12)) : 1; }

  // Geyer's initial monotone sequence.
  double ess() const {
    const auto total = static_cast<double>(values_.size());
    if (!(pooled_ > 0)) return 1;
    double even = 1;
    double pair = even + autocorrelation(1);
    double least = pair;
    double time = -1;
    for (std::size_t lag = 0; lag + 5 < length_ && pair > 0;) {
      least = std::min(least, pair);
      time += 2 * least;
      lag += 2;
      even = autocorrelation(lag);
      pair = even + autocorrelation(lag + 1);
    }
    if (even > 0 || pair >= 0) time += even;
    return total / std::max(time, 1 / std::log10(total));
  }

 private:
  double autocovariance(std::size_t lag) const {
    double sum = 0;
    for (std::size_t first = 0; first < values_.size(); first += length_) {
      sum += dot(&values_[first], &values_[first + lag], length_ - lag);
    }
    return sum / static_cast<double>(values_.size());
  }

  double autocorrelation(std::size_t lag) const {
    return 1 - (within_ - autocovariance(lag)) / pooled_;
  }

  std::vector<double> values_;
  std::size_t length_;
  double n_;
  double within_;
  double pooled_;
};

// `order` sorts `values`; ties share their mean rank.
std::vector<double> normal_scores(const std::vector<double>& values, const Indices& order,
                                  const std::vector<double>& scores) {
  std::vector<double> out(values.size());
  for (std::size_t first = 0, last = 1; first < order.size(); first = last++) {
    while (last < order.size() && values[order[last]] == values[order[first]]) ++last;
    for (std::size_t i = first; i < last; ++i) out[order[i]] = scores[first + last - 1];
  }
  return out;
}

// Turns `values` into their distances from the median, and `order` into the order of these.
void fold(std::vector<double>& values, Indices& order) {
  const std::size_t n = order.size();
  const double median = (values[order[n / 2 - 1]] + values[order[n / 2]]) / 2;
  for (double& value : values) value = std::abs(value - median);
  Indices folded(n);
  for (std::size_t low = 0, high = n - 1, left = n; left-- > 0;) {
    const std::size_t from_low = values[order[low]] > values[order[high]] ? 1 : 0;
    folded[left] = order[from_low * low + (1 - from_low) * high];
    low += from_low;
    high -= 1 - from_low;
  }
  order.swap(folded);
}

// `order` sorts `values`.
double quantile(const std::vector<double>& values, const Indices& order, double probability) {
  const double position = probability * static_cast<double>(values.size() - 1);
  const double low = values[order[static_cast<std::size_t>(position)]];
  const double high = values[order[static_cast<std::size_t>(std::ceil(position))]];
  return low + (position - std::floor(position)) * (high - low);
}

}  // namespace

Diagnostics::Diagnostics(std::size_t chains, std::size_t draws)
    : length_(draws / 2), scores_(2 * chains * draws - 1) {
  const auto total = static_cast<double>(chains * draws);
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    scores_[i] = normal_quantile((1 + static_cast<double>(i) / 2 - 0.375) / (total + 0.25));
  }
}

Mixing Diagnostics::operator()(const std::vector<double>& values) const {
  Indices order = sorted_order(values.data(), values.size());
  const Chains bulk(normal_scores(values, order, scores_), length_);
  std::vector<double> distances = values;
  fold(distances, order);
  const Chains tail(normal_scores(distances, order, scores_), length_);
  return {bulk.ess(), std::max(bulk.rhat(), tail.rhat())};
}

Interval central_interval(const std::vector<double>& values, double level) {
  const Indices order = sorted_order(values.data(), values.size());
  return {quantile(values, order, (1 - level) / 2), quantile(values, order, (1 + level) / 2)};
}

}  // namespace copulanet::cdd
