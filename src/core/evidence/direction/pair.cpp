#include "core/evidence/direction/pair.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/evidence/direction/asymmetry.h"
#include "core/evidence/direction/constants.h"

namespace copulanet::cdd {

namespace {

RegressionOptions regression_options(const FitOptions& options, double serial) {
  if (options.bayes) return {options.model, options.priors, 1 / serial, kDrawTolerance};
  return {options.model,
          {kFlatLineSd, options.priors.curve_sd, 0, kFlatKappaRate},
          1,
          kEstimateTolerance};
}

struct BothWays {
  BothWays(const PairRanks& ranks, const RegressionOptions& options, bool bayes)
      : forward(ranks.x, ranks.y, options),
        reverse(ranks.y, ranks.x, options),
        forward_scale(bayes ? 12 : 1 / std::max(ranks.y.variance, 1e-12)),
        reverse_scale(bayes ? 12 : 1 / std::max(ranks.x.variance, 1e-12)),
        forward_rho2(forward_scale * forward.variance()),
        reverse_rho2(reverse_scale * reverse.variance()) {}

  Regression forward;
  Regression reverse;
  // rho2 over the variance of mu
  double forward_scale;
  double reverse_scale;
  // at the mode
  double forward_rho2;
  double reverse_rho2;
};

struct PairDraws {
  Draws forward;
  Draws reverse;
};

// The samples that have both genes.
struct Pair {
  Observations x;
  Observations y;
  RankOptions ranking;
};

Pair observe(const PairTask& task, const Strata& strata, const FitOptions& options) {
  Pair pair{{task.x, task.x.blocks(strata)},
            {task.y, task.y.blocks(strata)},
            {options.model, options.match_ties, task.falling}};
  keep_complete(pair.x, pair.y);
  if (pair.x.blocks.size() < kMinSamples) throw UnfittablePair("too few samples in common");
  return pair;
}

// Circular blocks of `length` consecutive samples.
void resample(const Pair& pair, std::size_t length, Engine& engine, Pair& out) {
  const std::size_t n = pair.x.blocks.size();
  for (std::size_t filled = 0; filled < n;) {
    std::size_t source = ((engine() >> 32U) * n) >> 32U;
    for (std::size_t k = 0; k < length && filled < n; ++k, ++filled) {
      out.x.blocks[filled] = pair.x.blocks[source];
      out.y.blocks[filled] = pair.y.blocks[source];
      source = source + 1 == n ? 0 : source + 1;
    }
  }
}

// The ties in a resample of genes that are not `tied` are the same in both, and need no matching.
PairDraws bootstrap(const PairTask& task, const Pair& pair, bool tied, const FitOptions& options) {
  RegressionOptions fitting = regression_options(options, task.serial);
  fitting.tolerance = kDrawTolerance;
  const auto& [first, second] = std::minmax(task.x_name, task.y_name);
  Engine engine = stream(options.seed, first, second);
  const auto length = static_cast<std::size_t>(1 + kBlockSpan * (task.serial - 1));
  Pair sample = pair;
  sample.ranking.match_ties = options.match_ties && tied;
  PairDraws draws;
  for (std::size_t replicate = 0; replicate < options.resamples; ++replicate) {
    resample(pair, std::min(length, pair.x.blocks.size() / kLeastBlocks), engine, sample);
    const PairRanks ranks(sample.x, sample.y, sample.ranking);
    const BothWays fits(ranks, fitting, false);
    draws.forward.rho2.push_back(fits.forward_rho2);
    draws.reverse.rho2.push_back(fits.reverse_rho2);
    draws.forward.parameters.push_back(fits.forward.mode());
    draws.reverse.parameters.push_back(fits.reverse.mode());
  }
  return draws;
}

Estimate summarise(const std::vector<double>& draws, double level) {
  if (draws.empty()) return {NAN, {NAN, NAN}};
  const double sum = std::accumulate(draws.begin(), draws.end(), 0.0);
  return {sum / static_cast<double>(draws.size()), central_interval(draws, level)};
}

PairFit summarise(const PairDraws& draws, const BothWays& fits, const FitOptions& options) {
  std::vector<double> delta = draws.forward.rho2;
  add_scaled(delta.data(), -1, draws.reverse.rho2.data(), delta.size());
  double above = 0;
  for (const double value : delta) above += (value > 0 ? 0.5 : 0) + (value >= 0 ? 0.5 : 0);
  // The ends of a percentile interval from B resamples are the order statistics at (B + 1) p.
  const auto count = static_cast<double>(delta.size());
  const double widen = options.bayes ? 1 : (count + 1) / std::max(1.0, count - 1);
  const double level = std::min(1.0, options.level * widen);
  PairFit out{};
  out.forward = summarise(draws.forward.rho2, level);
  out.reverse = summarise(draws.reverse.rho2, level);
  out.delta = summarise(delta, level);
  out.prob = delta.empty() ? NAN : above / count;
  out.mixing = {std::min(draws.forward.mixing.ess, draws.reverse.mixing.ess),
                std::max(draws.forward.mixing.rhat, draws.reverse.mixing.rhat)};
  out.mixed = draws.forward.mixed && draws.reverse.mixed;
  out.error = std::max(fits.forward.error(), fits.reverse.error());
  if (!options.bayes) {
    out.forward.value = fits.forward_rho2;
    out.reverse.value = fits.reverse_rho2;
    out.delta.value = fits.forward_rho2 - fits.reverse_rho2;
    out.mixing = {NAN, NAN};
  }
  return out;
}

// The chance that two samples of a stratum are tied.
double tied_share(const PairRanks& ranks) {
  const std::vector<double>& sizes = ranks.x.weight;
  const auto n = static_cast<double>(ranks.n());
  return (dot(sizes.data(), sizes.data(), sizes.size()) - n) / (n * n) *
         static_cast<double>(ranks.stratum_ends.size());
}

Asymmetry asymmetry(const PairRanks& ranks, const BothWays& fits, double serial) {
  std::vector<double> forward = fits.forward.sensitivity();
  std::vector<double> reverse = fits.reverse.sensitivity();
  for (double& slope : forward) slope *= fits.forward_scale;
  for (double& slope : reverse) slope *= fits.reverse_scale;
  const Variance variance = difference_variance(ranks, forward, reverse);
  const double strength = (fits.forward_rho2 + fits.reverse_rho2) / 2;
  const double ceiling = fits.forward_scale * ranks.y.variance;  // the most that the ties allow
  Asymmetry out{fits.forward_rho2 - fits.reverse_rho2, std::sqrt(serial * variance.value),
                std::max(1.0, variance.df / serial),
                kBaseMargin * ceiling +
                    std::min(kMarginPerTie * tied_share(ranks), kMostTieMargin) * strength};
  if (std::abs(out.delta) <= out.std_error) return out;
  const double share = out.delta > 0 ? step_share(ranks.x, ranks.y) : step_share(ranks.y, ranks.x);
  if (share >= kStepShare) out.margin = HUGE_VAL;
  return out;
}

void mark_missing(const std::vector<bool>& flags, Indices& blocks) {
  if (flags.empty()) return;
  for (std::uint32_t& block : blocks) block = flags[block] ? 0 : block;
}

// A gene with missed detections predicts the other better than it is predicted, even with matched
// ties. If such a gene wins, the pair is fitted again without them.
Asymmetry asymmetry_without_dropout(const Pair& whole, const Asymmetry& found, double serial,
                                    const FitOptions& options) {
  if (!options.match_ties || std::abs(found.delta) <= found.std_error) return found;
  const std::vector<bool> x_flags = dropout_blocks(whole.x, whole.y, whole.ranking.falling);
  const std::vector<bool> y_flags = dropout_blocks(whole.y, whole.x, whole.ranking.falling);
  if ((found.delta > 0 ? x_flags : y_flags).empty()) return found;
  Pair pair = whole;
  mark_missing(x_flags, pair.x.blocks);
  mark_missing(y_flags, pair.y.blocks);
  keep_complete(pair.x, pair.y);
  const Asymmetry none{0, 1, 1, 0};
  if (pair.x.blocks.size() < kMinSamples) return none;
  const PairRanks ranks(pair.x, pair.y, pair.ranking);
  if (!ranks.both_vary()) return none;
  return asymmetry(ranks, {ranks, regression_options(options, serial), options.bayes}, serial);
}

std::vector<double> log_likelihoods(const Regression& fit, const std::vector<Parameters>& draws) {
  const std::size_t room = padded(draws.size());
  std::vector<double> points(room * fit.n_parameters());
  for (std::size_t k = 0; k < draws.size() * fit.n_parameters(); ++k) {
    points[k / draws.size() * room + k % draws.size()] = draws[k % draws.size()][k / draws.size()];
  }
  std::vector<double> values(room);
  std::vector<double> variances(room);
  evaluate_draws(fit.nodes(), {points.data(), room, fit.n_parameters()}, values.data(),
                 variances.data());
  values.resize(draws.size());
  return values;
}

DirectionDetails describe(const Margin& predictor, const Regression& fit, Draws draws) {
  DirectionDetails out{std::move(draws),       {}, fit.mode(), fit.n_coefficients(),
                       fit.nodes().basis.rows, {}, {}};
  out.log_likelihood = log_likelihoods(fit, out.draws.parameters);
  const std::vector<double> u = predictor.block_means(predictor.u);
  for (const std::uint32_t block : predictor.blocks) out.predictor.push_back(u[block]);
  const MatrixView<const double> basis = fit.levels().basis;
  for (std::size_t j = 0; j < basis.cols; ++j) {
    out.basis.insert(out.basis.end(), basis.column(j), basis.column(j) + basis.rows);
  }
  return out;
}

}  // namespace

PairFit PairFitter::operator()(const PairTask& task, PairDetails* details) const {
  const Pair pair = observe(task, strata_, options_);
  const PairRanks ranks(pair.x, pair.y, pair.ranking);
  if (!ranks.both_vary()) throw UnfittablePair("a gene is constant on the samples in common");
  const BothWays fits(ranks, regression_options(options_, task.serial), options_.bayes);
  PairDraws draws;
  if (options_.bayes) {
    const bool keep = details != nullptr;
    draws = {sampler_(fits.forward, stream(options_.seed, task.x_name, task.y_name), keep),
             sampler_(fits.reverse, stream(options_.seed, task.y_name, task.x_name), keep)};
  } else if (options_.resamples > 0) {
    draws = bootstrap(task, pair, ranks.x.n_levels() < ranks.n(), options_);
  }
  PairFit out = summarise(draws, fits, options_);
  out.asymmetry = asymmetry(ranks, fits, task.serial);
  out.detected = asymmetry_without_dropout(pair, out.asymmetry, task.serial, options_);
  if (details != nullptr) {
    *details = {describe(ranks.x, fits.forward, std::move(draws.forward)),
                describe(ranks.y, fits.reverse, std::move(draws.reverse))};
  }
  return out;
}

}  // namespace copulanet::cdd
