#include "core/evidence/dependence/dependence.h"

#include <algorithm>
#include <cmath>

#include "core/evidence/direction/options.h"
#include "core/math/arrays.h"
#include "core/math/normal.h"

namespace copulanet::cdd {

namespace {

// How a feature's variance follows the nuisance. For two unit features, the dot product of their
// profiles is the variance of their correlation if they are independent given the nuisance.
std::vector<float> variance_profile(const Samples& samples, const float* feature) {
  std::vector<float> squares(feature, feature + samples.n);
  multiply(squares.data(), feature, samples.n);
  std::vector<float> profile;
  for (const std::vector<Run>& runs : samples.adjustment.shared().intercept_rows()) {
    float& sum = profile.emplace_back();
    for (const auto& [first, count] : runs)
      sum += dot(&squares[first], &samples.adjustment.shared().intercepts()[first], count);
  }
  for (const auto& term : samples.adjustment.shared().basis())
    profile.push_back(dot(squares.data(), term.data(), samples.n));
  return profile;
}

double serial_factor(const TestedGene& a, const TestedGene& b, const Term& term) {
  return bartlett_factor(a.memory[term.a], b.memory[term.b]);
}

// A correlation that rests on a few samples has a Poisson tail, not a normal one. Its products
// then have `excess` times the expected sum of squares, and this is its Poisson deviance over its
// squared deviate.
double few_samples_discount(double excess) {
  if (excess < 1.001) return 1;
  return 2 * (excess * std::log(excess) - (excess - 1)) / ((excess - 1) * (excess - 1));
}

// Student's t counts a tight fit as more evidence, which a few shared outliers can fake. Beyond
// the excess of normal data, this fades to df r^2.
double cautious_deviate(double correlation, double df, double excess) {
  const double full = squared_deviate(correlation, df);
  const double plain = std::min(full, std::max(df, 0.0) * correlation * correlation);
  const double trust = (kUntrustedExcess - excess) / (kUntrustedExcess - kNormalExcess);
  return plain + std::clamp(trust, 0.0, 1.0) * (full - plain);
}

double beyond_slack(double r, const Term& term, const Slack& a, const Slack& b) {
  const double closure = a.closure * b.closure;
  if (term.a + term.b > 0)
    return std::copysign(std::max(0.0, std::abs(r) - closure - a.doubt * b.doubt), r);
  return std::min(r + std::clamp(-r, a.pull * b.pull, closure), 1.0);
}

struct TermTest {
  double deviate;  // squared
  double bound;    // the p-value over the term's share
  double inflation;
  double df;
};

class PairTester {
 public:
  PairTester(const GeneInTable& a, const GeneInTable& b, const Samples& samples, double n)
      : a_(a),
        b_(b),
        samples_(samples),
        n_(n),
        scale_(overlap_scale(a.gene.scores, b.gene.scores)) {}

  double correlation(double product) const { return std::clamp(product * scale_, -1.0, 1.0); }

  TermTest test(const Term& term, double r, double exact_below) const {
    const double serial = serial_factor(a_.gene, b_.gene, term);
    const std::vector<float>& profile = a_.gene.variance[term.a];
    const double overlap = dot(profile.data(), b_.gene.variance[term.b].data(), profile.size());
    const double uneven = std::max(1.0, static_cast<double>(samples_.n) * overlap);
    const double df = (n_ - static_cast<double>(samples_.rank())) / (serial * uneven) - 1;
    const double plain = squared_deviate(r, df);
    TermTest out{plain, bound(plain, term), serial * uneven, df};
    if (out.bound > exact_below) return out;
    const float* const a = a_.table.feature(a_.slot, term.a);
    const float* const b = b_.table.feature(b_.slot, term.b);
    const double scale = exact_scale(a, b);
    const double excess =
        std::max(1.0, n_ * scale * scale * dot_of_squares(a, b, samples_.n) / uneven);
    const double discount = few_samples_discount(excess);
    const double deviate = cautious_deviate(std::clamp(r * scale / scale_, -1.0, 1.0), df, excess);
    // Dependence alone gives an excess of 1 + r^2 or more.
    const double heavy_tails = std::max(1.0, excess / (1 + r * r));
    return {deviate * discount, bound(deviate * discount, term), out.inflation * heavy_tails, df};
  }

 private:
  static double bound(double deviate, const Term& term) {
    return 2 * normal_upper_tail(std::sqrt(deviate)) / term.share;
  }

  // What `scale_` approximates: one over the lengths of two features on the samples in common.
  double exact_scale(const float* a, const float* b) const {
    if (n_ == static_cast<double>(samples_.n)) return 1;
    double squares_a = 1e-12;
    double squares_b = 1e-12;
    for (std::size_t i = 0; i < samples_.n; ++i) {
      if (b_.gene.scores.has(i)) squares_a += a[i] * a[i];
      if (a_.gene.scores.has(i)) squares_b += b[i] * b[i];
    }
    return 1 / std::sqrt(squares_a * squares_b);
  }

  const GeneInTable& a_;
  const GeneInTable& b_;
  const Samples& samples_;
  double n_;
  double scale_;
};

}  // namespace

TestedGene::TestedGene(const Expression& expression, std::size_t gene, const Samples& samples,
                       Slack slack)
    : scores(expression, gene, samples), slack(slack) {
  FeatureTable table(samples, 1);
  table.set(0, scores);
  for (std::size_t j = 0; j < kFeatures; ++j) {
    variance[j] = variance_profile(samples, table.feature(0, j));
    memory[j] = samples.order.long_memory(table.feature(0, j));
  }
  whole_memory = memory[0];
  if (!samples.whitened) return;
  std::vector<float> unwhitened(samples.n * kFeatures);
  scores.write_unwhitened(samples, {unwhitened.data(), samples.n, kFeatures});
  whole_memory = samples.order.long_memory(unwhitened.data());
}

double overlap_scale(const ScoredGene& a, const ScoredGene& b) {
  return std::sqrt(static_cast<double>(a.n_observed()) * static_cast<double>(b.n_observed())) /
         static_cast<double>(std::max<std::size_t>(1, a.overlap(b)));
}

// Wallace's (1959) z^2 = -(df - 1/2) log(1 - r^2) for Student's t. The cap keeps identical rankings
// near their exact p-value, 2 / n!, where that matters.
double squared_deviate(double correlation, double df) {
  if (df <= 0.5) return 0;
  const double unexplained = std::max(1 - correlation * correlation, 6 / ((df + 2) * (df + 2)));
  return -(df - 0.5) * std::log(unexplained);
}

Dependence test_dependence(const GeneInTable& a, const GeneInTable& b,
                           MatrixView<const float> products, const Samples& samples,
                           double exact_below) {
  Dependence out;
  out.n = static_cast<int>(a.gene.scores.overlap(b.gene.scores));
  if (out.n < static_cast<int>(kMinSamples)) return out;
  const PairTester tester(a, b, samples, out.n);
  out.estimate = static_cast<float>(tester.correlation(products.data[0]));
  out.serial = static_cast<float>(bartlett_factor(a.gene.whole_memory, b.gene.whole_memory));
  double best_rank = HUGE_VAL;
  for (const Term& term : kTerms) {
    const double r = beyond_slack(tester.correlation(products.column(term.b)[term.a]), term,
                                  a.gene.slack, b.gene.slack);
    if (term.a + term.b > 0 && out.n * r * r < kLeastCurve) continue;
    const TermTest test = tester.test(term, r, exact_below);
    out.p_value = std::min(out.p_value, test.bound);
    if (term.a + term.b == 0)
      out.std_error = static_cast<float>((1 - r * r) / std::sqrt(std::max(test.df, 1.0)));
    const double size = std::abs(r) - (term.a + term.b > 0 ? kCurveHandicap : 0);
    const double rank = test.bound < kBeyondDoubt ? -size : test.bound;
    if (rank < best_rank) {
      best_rank = rank;
      out.z = static_cast<float>(std::copysign(std::sqrt(test.deviate), out.estimate));
      out.best_correlation = static_cast<float>(r);
      out.best_inflation = static_cast<float>(test.inflation);
      out.feature_a = term.a;
      out.feature_b = term.b;
    }
  }
  return out;
}

// The variance is that of the influence function, and never less than for normal data. A
// correlation that rests on a few samples counts as one from that many.
Correlation fisher_correlation(const TestedGene& a, const TestedGene& b, const Samples& samples) {
  const std::size_t n = samples.n;
  const auto common = static_cast<double>(a.scores.overlap(b.scores));
  if (common < static_cast<double>(kMinSamples + samples.rank() - 1)) return {NAN, NAN, NAN};
  FeatureTable table(samples, 2);
  table.set(0, a.scores);
  table.set(1, b.scores);
  const float* const x = table.feature(0, 0);
  const float* const y = table.feature(1, 0);
  const double scale = overlap_scale(a.scores, b.scores);
  double r = scale * dot(x, y, n);
  const double carrying = (1 + 2 * r * r) / (scale * scale * dot_of_squares(x, y, n) + 1e-30);
  const double n_effective = std::clamp(carrying, 2.0, common);
  r = std::clamp(r, 1 / (n_effective * n_effective) - 1, 1 - 1 / (n_effective * n_effective));
  double variance = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const double product = double{x[i]} * y[i];
    if (product == 0) continue;
    variance += std::pow(scale * (product - r * (x[i] * x[i] + y[i] * y[i]) / 2), 2);
  }
  const double df = std::max(1.0, n_effective - static_cast<double>(samples.rank()) - 2);
  const double serial = serial_factor(a, b, kTerms[0]);
  variance = std::max(variance / std::pow(1 - r * r, 2), 1 / df);
  return {std::atanh(r), std::sqrt(variance * serial), std::max(1.0, df / serial)};
}

}  // namespace copulanet::cdd
