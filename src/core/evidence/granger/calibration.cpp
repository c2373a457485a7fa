#include "core/evidence/granger/calibration.h"

#include <algorithm>
#include <cmath>

#include "core/math/normal.h"

namespace copulanet {

namespace {

constexpr double kLogOfFour = 1.3862943611198906;

constexpr double kLeastUnexplained = 1e-12;

Shape shape_of(const Eigen::Ref<const Eigen::VectorXd>& unit_column, double n_rows) {
  const auto squares = unit_column.array().square();
  return {static_cast<float>(std::sqrt(n_rows) * (squares * unit_column.array()).sum()),
          static_cast<float>(n_rows * squares.square().sum() - 3)};
}

// The squared skewness of a gamma law whose tail covers that of the correlation under permutation.
double tail_skewness_squared(const NullModel& null, const Shape& regulator, bool positive) {
  const double third = regulator.skewness * null.shape.skewness * (positive ? 1 : -1);
  const double fourth =
      std::max(0.0F, regulator.excess_kurtosis) * null.shape.excess_kurtosis * (2.0 / 3);
  const double squared = third > 0 ? std::max(third * third, fourth) : fourth - third * third;
  return kSkewMargin * kSkewMargin * squared / null.n_rows;
}

// One lag's test. `explained` is its squared partial correlation.
struct LagTest {
  double explained;
  bool positive;
  double df;
};

// The square of a standard normal deviate that is as rare as the lag's partial correlation.
double z_squared(const LagTest& lag, const NullModel& null, const Shape& regulator,
                 double inflation) {
  double explained = std::min(lag.explained, 1.0);
  explained /= explained + inflation * (1 - explained);
  const double squared = explained * lag.df;
  const double skewness_squared =
      squared > 1 ? tail_skewness_squared(null, regulator, lag.positive) : 0;
  if (skewness_squared * squared * squared > 1e-3) {
    // Wilson and Hilferty's cube root.
    const double skewness = std::sqrt(skewness_squared);
    const double normal =
        6 / skewness * (std::cbrt(1 + skewness * std::sqrt(squared) / 2) - 1) + skewness / 6;
    explained = std::min(explained, normal * normal / lag.df);
  }
  return -(lag.df - 0.5) *
         std::log(std::max({1 - explained, null.least_unexplained, kLeastUnexplained}));
}

double chi_squared_tail(double statistic, int df) {
  const double half = statistic / 2;
  const bool odd = df % 2 == 1;
  double tail = odd ? std::erfc(std::sqrt(half)) : 0;
  if (df == 1) return tail;
  double term = std::exp(-half) * (odd ? M_2_SQRTPI * std::sqrt(half) : 1);
  for (int k = odd ? 3 : 2; k <= df; k += 2) {
    tail += term;
    term *= statistic / k;
  }
  return tail;
}

// Takes lag `k` out of the later lags and of the residual.
void eliminate(PartialProducts& products, int k, int lags) {
  auto& among = products.among_lags;
  for (int i = k + 1; i < lags; ++i) {
    const double slope = among[i][k] / among[k][k];
    products.with_residual[i] -= slope * products.with_residual[k];
    for (int j = k + 1; j <= i; ++j) among[i][j] -= slope * among[j][k];
  }
}

// The lag is 0 if the model already holds them all.
TestResult strongest_lag(const NullModel& null, const RegulatorProfile& regulator,
                         const PartialProducts& products, double inflation) {
  TestResult best;
  best.lag = 0;
  for (int k = 0; k < static_cast<int>(regulator.shapes.size()); ++k) {
    if (products.among_lags[k][k] < kLeastNew) continue;
    const double slope = products.with_residual[k] / products.among_lags[k][k];
    const LagTest lag{std::min(1.0, slope * products.with_residual[k]), slope > 0, null.df - 1};
    // Half the share of the error rate costs about log 4 in squared z, which is below t squared.
    const double to_beat = best.lag == 0 ? -1 : best.z_squared + (best.lag == 1 ? kLogOfFour : 0);
    if (lag.df * lag.explained < to_beat * (1 - lag.explained)) continue;
    const double evidence = z_squared(lag, null, regulator.shapes[k], inflation);
    if (evidence > to_beat) best = {1, evidence, k + 1, 0, 0, lag.explained, lag.positive};
  }
  return best;
}

// The products with lag `last` moved to the end.
void copy_products(const PartialProducts& given, int lags, int last, PartialProducts& out) {
  const auto source = [&](int k) { return k == lags - 1 ? last : k + (k >= last ? 1 : 0); };
  for (int i = 0; i < lags; ++i) {
    out.with_residual[i] = given.with_residual[source(i)];
    for (int j = 0; j <= i; ++j)
      out.among_lags[i][j] =
          given.among_lags[std::max(source(i), source(j))][std::min(source(i), source(j))];
  }
}

// The slope of the result's lag given the other lags, or alone if they already hold it. Returns
// the share of the residual that all lags leave.
double estimate(const PartialProducts& given, int lags, double df, double inflation,
                TestResult& result) {
  PartialProducts products;
  copy_products(given, lags, result.lag - 1, products);
  const int last = lags - 1;
  double unexplained = 1;
  for (int k = 0; k < last; ++k) {
    const double length = products.among_lags[k][k];
    const double shared = products.among_lags[last][k];
    if (length < kLeastNew ||
        products.among_lags[last][last] - shared * shared / length < kLeastNew)
      continue;
    unexplained -= products.with_residual[k] * products.with_residual[k] / length;
    eliminate(products, k, lags);
    --df;
  }
  const double length = products.among_lags[last][last];
  result.slope = products.with_residual[last] / length;
  unexplained -= result.slope * products.with_residual[last];
  result.std_error = std::sqrt(inflation * std::max(unexplained, 0.0) / ((df - 1) * length));
  return unexplained;
}

// Each lag given those before: their squared z values add up to a chi-squared.
double joint_p_value(const NullModel& null, const RegulatorProfile& regulator,
                     const PartialProducts& given, double inflation) {
  const auto lags = static_cast<int>(regulator.shapes.size());
  PartialProducts products;
  copy_products(given, lags, lags - 1, products);
  std::array<LagTest, kMostLags> steps;
  std::array<int, kMostLags> added;
  int n_added = 0;
  double unexplained = 1;
  for (int k = 0; k < lags && unexplained > kLeastNew; ++k) {
    if (products.among_lags[k][k] < kLeastNew) continue;
    const double gain =
        products.with_residual[k] * products.with_residual[k] / products.among_lags[k][k];
    steps[n_added] = {gain / unexplained, products.with_residual[k] > 0, null.df - n_added - 1};
    added[n_added++] = k;
    unexplained -= gain;
    eliminate(products, k, lags);
  }
  double statistic = 0;
  for (int step = 0; step < n_added; ++step)
    statistic += z_squared(steps[step], null, regulator.shapes[added[step]], inflation);
  return chi_squared_tail(statistic, n_added);
}

}  // namespace

// Bartlett's factor covers serial correlation left in the residual, and the last term pairs near a
// unit root.
double variance_inflation(const NullModel& null, const RegulatorProfile& regulator) {
  const double unfitted =
      std::max(kLeastUnfittedShare, 2 - bartlett_factor(regulator.memory, null.fitted_memory));
  const double ratio = bartlett_factor(regulator.memory, null.residual_memory) / unfitted;
  const double excess = std::max(0.0, ratio - 1 - null.chance_excess);
  const double shared = std::clamp(regulator.persistence * null.persistence, 0.0, null.most_shared);
  return 1 + kExcessMargin * excess + null.unit_root_scale * shared / (1 - shared);
}

double noise_ratio(const Eigen::VectorXd& regulator, const Eigen::VectorXd& residual,
                   double n_rows) {
  const double squares = squared_length(regulator);
  if (squares == 0) return 1;
  Eigen::VectorXd errors = residual;
  add_column(errors, -dot(regulator.data(), residual.data(), residual.size()) / squares, regulator);
  const double noise = squared_length(errors);
  if (noise == 0) return 1;
  // For normal errors the ratio has a standard deviation of 2 / sqrt(rows).
  const double ratio = n_rows * regulator.cwiseProduct(errors).squaredNorm() / (squares * noise);
  return 1 + kExcessMargin * std::max(0.0, ratio - 1 - kChanceExcess * 2 / std::sqrt(n_rows));
}

Calibration::Calibration(const Frame& frame)
    : lags_(frame.lags),
      order_(frame.serial_order()),
      lag_share_((frame.lags > 1 ? 1 - kJointShare : 1) / (frame.lags + 1.0)),
      all_rows_(frame.nuisance),
      steps_(step_weights(frame)) {
  for (const auto& term : frame.nuisance->basis())
    nuisance_memory_ += order_.short_memory(term.data());
  // The intercepts share one vector, whose products count only within a run of one group.
  std::vector<int> labels = frame.runs();
  for (const std::vector<Run>& runs : frame.nuisance->intercept_rows()) {
    for (const auto& [first, count] : runs) {
      for (std::size_t row = first; row < first + count; ++row)
        labels[row] += static_cast<int>(first);
    }
  }
  nuisance_memory_ += SerialOrder<double>(labels.data(), labels.size())
                          .short_memory(frame.nuisance->intercepts().data());
}

ShortMemory Calibration::summed_memory(const Eigen::Ref<const Eigen::MatrixXd>& basis) const {
  ShortMemory memory = ShortMemory::Zero();
  for (Eigen::Index j = 0; j < basis.cols(); ++j)
    memory += order_.short_memory(basis.col(j).data());
  return memory;
}

Calibration::StepWeights Calibration::step_weights(const Frame& frame) const {
  const Eigen::ArrayXd inverse = frame.scale.array().inverse();
  StepWeights steps{Eigen::ArrayXd::Zero(inverse.size() - 1), Eigen::ArrayXd::Zero(inverse.size())};
  for (Eigen::Index row = 0; row < steps.across.size(); ++row) {
    if (!order_.continues(row, 1) || frame.scale[row] * frame.scale[row + 1] == 0) continue;
    steps.across[row] = 2 * inverse[row] * inverse[row + 1];
    steps.within[row] += inverse[row] * inverse[row];
    steps.within[row + 1] = inverse[row + 1] * inverse[row + 1];
  }
  return steps;
}

double Calibration::persistence(const Frame& frame, const Eigen::VectorXd& column) const {
  const auto under = [values = column.array()](const StepWeights& steps) {
    const Eigen::Index n = steps.across.size();
    const double squares = (steps.within * values.square()).sum();
    return squares > 0 ? (steps.across * values.head(n) * values.tail(n)).sum() / squares : 0;
  };
  return frame.nuisance == all_rows_ ? under(steps_) : under(step_weights(frame));
}

RegulatorProfile Calibration::profile_of_lags(const Frame& frame,
                                              const Eigen::MatrixXd& lags) const {
  RegulatorProfile out = profile(frame, lags.col(0));
  for (int k = 0; k < lags_; ++k)
    out.shapes.push_back(shape_of(lags.col(k), static_cast<double>(frame.n_used())));
  return out;
}

NullModel Calibration::null_model(const Frame& frame, const Eigen::VectorXd& residual,
                                  const ShortMemory& fitted, double df, double persistence) const {
  const auto n_rows = static_cast<double>(frame.n_used());
  const auto n_terms = static_cast<double>(frame.nuisance->rank());
  // Each term in time biases the own past, so the excess that follows from it is no chance.
  const double bias = (n_terms - 1) / n_rows;
  const double chance_excess = std::max(0.0, kChanceExcess / std::sqrt(n_rows) - bias);
  return {df,
          n_rows,
          shape_of(residual, n_rows),
          order_.short_weights() * order_.short_memory(residual.data()),
          order_.short_weights() * fitted / static_cast<float>(std::max(df, 1.0)),
          chance_excess,
          persistence,
          1 - 1 / n_rows,
          kUnitRootMargin * (n_terms + kUnitRootTerms) / std::max(df, 1.0)};
}

// Every correction only lowers a statistic, and one degree of freedom has the lightest tail.
LeastShares Calibration::least_shares(double p_value, double df) const {
  const auto share_with = [df](double tail) {
    return static_cast<float>(-std::expm1(-std::pow(normal_quantile(tail / 2), 2) / df));
  };
  return {share_with(p_value * 2 * lag_share_), share_with(p_value * kJointShare)};
}

TestResult Calibration::test(const NullModel& null, const RegulatorProfile& regulator,
                             const PartialProducts& products, double noise_ratio) const {
  if (null.df < lags_ + 1) return {};
  const double inflation = noise_ratio * variance_inflation(null, regulator);
  TestResult result = strongest_lag(null, regulator, products, inflation);
  if (result.lag == 0) return {};
  const double unexplained = estimate(products, lags_, null.df, inflation, result);
  const double share = (result.lag == 1 ? 2 : 1) * lag_share_;
  result.p_value = std::min(1.0, chi_squared_tail(result.z_squared, 1) / share);
  if (lags_ > 1 && null.df * (1 - unexplained) >= kLeastJointStatistic * unexplained)
    result.p_value =
        std::min(result.p_value, joint_p_value(null, regulator, products, inflation) / kJointShare);
  return result;
}

}  // namespace copulanet
