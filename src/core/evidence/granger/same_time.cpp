#include "core/evidence/granger/same_time.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/normal.h"

namespace copulanet {

namespace {

// Noise scales the first two autocorrelations alike, so their ratio is free of it. Where the first
// is lost in chance, the ratio gives way to it.
Memory memory_of(const SerialOrder<double>& order, const Eigen::VectorXd& unit_column) {
  const double first = order.correlation(unit_column.data(), 1);
  if (first <= 0) return {first, first};
  const double second = order.correlation(unit_column.data(), 2);
  const double n = order.n_pairs(1);
  const double gain = first / (first * first + kLeastMemoryZSquared / n);
  const double ratio = std::min(first + gain * (second - first * first), 1.0);
  const double value = std::max(first, ratio);
  const double variance = std::max(0.0, 1 - first * first) * gain * gain / n;
  // Only the noise that chance cannot explain counts.
  return {value, ratio, variance, 1 - first / std::max(first, value - std::sqrt(variance))};
}

// The most of one sample that a gene can carry over to later ones.
double most_carried(const OwnModel& own, const Memory& memory) {
  const double whole = std::max(own.response.squaredNorm(), kAliased);
  const double predicted = std::sqrt(std::max(0.0, 1 - own.residual.squaredNorm() / whole));
  return std::max(predicted, memory.value + kMemoryErrors * std::sqrt(memory.variance));
}

// The share of the rows that their intercepts take: one over the length of a centred series.
double centring_of(const Frame& frame) {
  return static_cast<double>(frame.nuisance->intercept_rows().size()) /
         static_cast<double>(frame.n_used());
}

// Its product with a column is that column's lagged covariance with `column`, less the reverse.
Eigen::VectorXd change_across(const SerialOrder<double>& order, const Eigen::VectorXd& column,
                              int lag) {
  Eigen::VectorXd change = Eigen::VectorXd::Zero(column.size());
  for (Eigen::Index row = 0; row + lag < column.size(); ++row) {
    if (!order.continues(row, lag)) continue;
    change[row] += column[row + lag];
    change[row + lag] -= column[row];
  }
  return change;
}

}  // namespace

// Two autoregressions with the correlation c and the memories a and b have the lagged correlations
// c b^k and c a^k: the slower seems to follow the faster.
Lead lead_of(const Frame& frame, const SerialOrder<double>& order, const Eigen::VectorXd& regulator,
             const Eigen::VectorXd& target, int lag) {
  const double together = regulator.dot(target);
  Eigen::VectorXd apart = regulator - together * target;
  Eigen::VectorXd change = change_across(order, target, lag);
  const double length = normalise(apart) * normalise(change);
  if (length < kAliased) return {};
  const auto n = static_cast<double>(frame.n_used());
  const double serial = bartlett_factor(order.short_memory(apart.data()),
                                        order.short_weights() * order.short_memory(change.data()));
  const double variance = std::max(serial, kLeastLeadVariance) * noise_ratio(apart, change, n) / n;

  const Memory from = memory_of(order, regulator);
  const Memory to = memory_of(order, target);
  const double scale = together * order.n_pairs(lag) / order.n_pairs(0) / length;
  const double centring = centring_of(frame);
  // A first correlation that the second does not follow is an echo, as a regulator would leave it,
  // and no memory. Smooth or centred series only look that way.
  const double kept = std::min(1.0, 2 * to.value * to.value + 2 * kCentredMemory * centring);
  const double memory = to.value > 0 ? std::max(to.ratio, kept * to.value) : to.value;
  const double slower = std::pow(memory, lag) - std::pow(from.value, lag);
  // The errors of the memories partly cancel that of the estimate.
  return {apart.dot(change), scale * slower * (1 + kCentredMemory * centring),
          kCentredSlack * std::abs(scale) * centring,
          std::sqrt(variance + scale * scale * (from.variance + to.variance) / 2)};
}

SameTimeCheck::SameTimeCheck(const Frame& frame, const Design& design, double least_correlation,
                             const ForEach& for_each)
    : frame_(frame),
      design_(design),
      least_correlation_(least_correlation),
      order_(frame.serial_order()),
      innovations_(frame.n_rows(), design.n_terms() / frame.lags),
      regulators_(innovations_.cols()) {
  for_each(regulators_.size(), [&](std::size_t index) {
    const OwnModel own(frame, static_cast<int>(index));
    const Memory memory = memory_of(order_, own.response.normalized());
    const double left = own.residual.norm();
    innovations_.col(static_cast<Eigen::Index>(index)) = own.residual.normalized().cast<float>();
    regulators_[index] = {left > 0 ? own.response.norm() / left : 1, most_carried(own, memory),
                          memory.noise_share};
  });
}

// Of the target's residual with the regulator's innovation `delay` rows later.
double SameTimeCheck::same_time_z(const Eigen::VectorXf& residual, int regulator, int delay,
                                  double df) const {
  const Eigen::Index n = residual.size() - delay;
  return innovations_.col(regulator).tail(n).dot(residual.head(n)) * std::sqrt(df);
}

// A parent that is measured with noise leaves part of its effect to the genes that resemble it.
double SameTimeCheck::z_from_parents(const TargetModel& model, const std::vector<TestResult>& tests,
                                     int regulator) const {
  const auto term = [&](int gene) {
    return design_.columns().col((tests[gene].lag - 1) * innovations_.cols() + gene);
  };
  double z = 0;
  for (const int parent : model.refit.parents()) {
    const double noise = regulators_[parent].noise_share;
    if (noise == 0 || tests[parent].z_squared <= tests[regulator].z_squared) continue;
    const double sign = tests[parent].positive == tests[regulator].positive ? 1 : -1;
    const double alike = sign * term(parent).dot(term(regulator));
    if (std::abs(alike) * std::sqrt(model.df) < kCorrelatedZ) continue;
    z += std::sqrt(tests[parent].z_squared) * alike * noise /
         std::max(1 - alike * alike - noise, std::abs(alike) * noise);
  }
  return z;
}

// A gene that the target acts on remembers the target's past, with other noise. This is the z of
// that action, which is to be scaled by the target's share of noise.
double SameTimeCheck::z_from_reverse(const TargetModel& model, const Eigen::VectorXf& residual,
                                     int regulator, const TestResult& test) const {
  double largest = 0;
  for (int delay = 1; delay <= frame_.lags; ++delay) {
    const double z = same_time_z(residual, regulator, delay, model.df);
    largest = std::max(largest, test.positive ? z : -z);
  }
  return largest > kCorrelatedZ ? largest : 0;
}

double SameTimeCheck::lead_p_value(const TargetModel& model, int regulator,
                                   const TestResult& test) const {
  const Frame& frame = model.own.frame;
  const Lead lead = lead_of(frame, order_, frame.column(regulator, 0).normalized(),
                            model.own.response.normalized(), test.lag);
  const double sign = test.positive ? 1 : -1;
  const double allowed = std::max(0.0, sign * lead.by_memory) + lead.slack;
  return normal_upper_tail((sign * lead.estimate - allowed) / lead.std_error);
}

// What is left of a test if a bias of up to `z` is granted.
double SameTimeCheck::p_value_beyond(const TestResult& test, double z) const {
  return z > 0 ? std::min(1.0, (frame_.lags + 1) * normal_upper_tail(std::sqrt(test.z_squared) - z))
               : 0;
}

void SameTimeCheck::discount(const TargetModel& model, std::vector<TestResult>& tests) const {
  const Eigen::VectorXf residual = model.residual.cast<float>();
  const Memory memory = memory_of(order_, model.own.response.normalized());
  std::vector<std::pair<int, double>> correlated;
  for (int regulator = 0; regulator < innovations_.cols(); ++regulator) {
    TestResult& test = tests[regulator];
    if (test.p_value >= kCheckedBelow) continue;
    const double leaked = z_from_parents(model, tests, regulator) +
                          memory.noise_share * z_from_reverse(model, residual, regulator, test);
    test.p_value = std::max(test.p_value, p_value_beyond(test, leaked));
    const double z = std::max(std::abs(same_time_z(residual, regulator, 0, model.df)),
                              least_correlation_ * std::sqrt(model.df));
    if (z > kCorrelatedZ) correlated.emplace_back(regulator, z);
  }
  // A correlated pair stands if its lagged evidence is more than the correlation could give, or if
  // the regulator leads.
  const double share = kUncountedPairs * static_cast<double>(correlated.size()) /
                       static_cast<double>(innovations_.cols());
  const double carried = most_carried(model.own, memory);
  const double hidden_by_centring = kCentredMemory * centring_of(frame_);
  for (const auto& [regulator, z] : correlated) {
    TestResult& test = tests[regulator];
    const Regulator& from = regulators_[regulator];
    const double lasting = std::min(1.0, std::max(from.carried, carried) + hidden_by_centring);
    const double beyond = p_value_beyond(test, z * lasting * from.reach);
    double leads = lead_p_value(model, regulator, test);
    leads *= std::min(1.0, std::max(share, leads / kCheckedBelow));
    test.p_value = std::max(test.p_value, std::min(beyond, leads));
  }
}

}  // namespace copulanet
