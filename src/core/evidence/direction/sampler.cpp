#include "core/evidence/direction/sampler.h"

#include <algorithm>
#include <cmath>

#include "core/evidence/direction/constants.h"
#include "core/tasks.h"

namespace copulanet::cdd {

namespace {

// Proposals are made and evaluated this many at a time, within the first-level cache.
constexpr std::size_t kBatch = 272;

// centre + scale t, where t has independent bivariate t pairs.
struct Proposal {
  Parameters centre;
  Square scale;
  double df;
};

Proposal laplace_proposal(const Regression& regression) {
  const Cholesky& precision = regression.precision();
  Square scale = Square::Identity(precision.rows(), precision.rows());
  for (Eigen::Index j = 0; j < scale.cols(); ++j) precision.matrixU().solveInPlace(scale.col(j));
  const double df = regression.effective_n() / kSamplesPerProposalDf;
  return {regression.mode(), scale, std::clamp(df, kLeastProposalDf, kMostProposalDf)};
}

// Points with their log density, and the log of a uniform number for each.
class Batch {
 public:
  Batch(std::size_t size, std::size_t dimension)
      : size_(size), dimension_(dimension), words_(size), values_(size * (2 * dimension + 5)) {}

  void propose(const Proposal& proposal, Engine& engine) {
    std::fill_n(log_density(), size_, 0);
    for (std::size_t j = 0; j < dimension_; j += 2) {
      bivariate_t(fresh_words(engine), proposal.df, {standard(j), size_, 2}, log_density());
    }
    // A coordinate left over is a parameter that the model ignores, with a normal posterior.
    for (std::size_t i = 0; dimension_ % 2 == 1 && i < size_; ++i) {
      log_density()[i] += standard(dimension_)[i] * standard(dimension_)[i] / 2;
    }
    for (std::size_t i = 0; i < dimension_; ++i) {
      std::fill_n(points().column(i), size_, proposal.centre[i]);
      for (std::size_t j = 0; j < dimension_; ++j) {
        const double scale = proposal.scale(i, j);
        if (scale != 0) add_scaled(points().column(i), scale, standard(j), size_);
      }
    }
    log_uniforms(fresh_words(engine), size_, log_uniform());
  }

  void evaluate(const Regression& regression) {
    throw_if_cancelled();
    regression.evaluate(points(), log_posterior(), variance());
  }

  Parameters point(std::size_t i) {
    Parameters out{};
    for (std::size_t j = 0; j < dimension_; ++j) out[j] = points().column(j)[i];
    return out;
  }

  double* log_density() { return values_.data(); }
  double* log_uniform() { return values_.data() + size_; }
  double* log_posterior() { return values_.data() + 2 * size_; }
  double* variance() { return values_.data() + 3 * size_; }
  MatrixView<double> points() { return {values_.data() + 4 * size_, size_, dimension_}; }

 private:
  double* standard(std::size_t j) { return values_.data() + (4 + dimension_ + j) * size_; }

  const std::uint64_t* fresh_words(Engine& engine) {
    for (std::uint64_t& word : words_) word = engine();
    return words_.data();
  }

  std::size_t size_;
  std::size_t dimension_;
  std::vector<std::uint64_t> words_;
  std::vector<double> values_;
};

struct Schedule {
  SamplerOptions options;
  std::size_t thin;
  bool keep_parameters;

  std::size_t warm_up() const { return (options.random_walk ? kWalkWarmUp : kWarmUp) * thin; }
  std::size_t steps() const { return warm_up() + options.draws * thin; }
};

struct State {
  double log_weight = -HUGE_VAL;
  double variance = 0;
  Parameters point{};
};

// Proposals do not depend on the chain, so they are evaluated in bulk before it walks through them.
void run_independent_chain(const Regression& regression, const Proposal& proposal,
                           const Schedule& schedule, Engine& engine, Draws& draws) {
  Batch batch(kBatch, regression.n_parameters());
  State state;
  std::size_t next_kept = schedule.warm_up() + schedule.thin - 1;
  for (std::size_t first = 0; first < schedule.steps(); first += kBatch) {
    batch.propose(proposal, engine);
    batch.evaluate(regression);
    for (std::size_t i = 0; i < kBatch && first + i < schedule.steps(); ++i) {
      const double log_weight = batch.log_posterior()[i] - batch.log_density()[i];
      if (log_weight - batch.log_uniform()[i] > state.log_weight) {
        state.log_weight = log_weight;
        state.variance = batch.variance()[i];
        if (schedule.keep_parameters) state.point = batch.point(i);
      }
      if (first + i != next_kept) continue;
      next_kept += schedule.thin;
      draws.rho2.push_back(12 * state.variance);
      if (schedule.keep_parameters) draws.parameters.push_back(state.point);
    }
  }
}

Draws run_independent(const Regression& regression, const Proposal& proposal,
                      const Schedule& schedule, Engine& engine) {
  Draws draws;
  draws.rho2.reserve(schedule.options.chains * schedule.options.draws);
  for (std::size_t chain = 0; chain < schedule.options.chains; ++chain) {
    run_independent_chain(regression, proposal, schedule, engine, draws);
  }
  return draws;
}

// The chains step together, one in each vector lane.
Draws run_random_walk(const Regression& regression, Proposal step, const Schedule& schedule,
                      Engine& engine) {
  const std::size_t dimension = regression.n_parameters();
  const std::size_t length = schedule.options.draws;
  std::vector<State> states(schedule.options.chains, {-HUGE_VAL, 0, step.centre});
  step.centre = {};
  const double stride = kWalkScale / std::sqrt(static_cast<double>(dimension));
  Draws draws{std::vector<double>(states.size() * length),
              std::vector<Parameters>(states.size() * length)};
  Batch batch(padded(states.size()), dimension);
  for (std::size_t t = 0; t < schedule.steps(); ++t) {
    batch.propose(step, engine);
    for (std::size_t k = 0; k < dimension * states.size(); ++k) {
      double& value = batch.points().column(k % dimension)[k / dimension];
      value = states[k / dimension].point[k % dimension] + stride * value;
    }
    batch.evaluate(regression);
    for (std::size_t c = 0; c < states.size(); ++c) {
      if (batch.log_posterior()[c] - batch.log_uniform()[c] > states[c].log_weight) {
        states[c] = {batch.log_posterior()[c], batch.variance()[c], batch.point(c)};
      }
      if (t < schedule.warm_up()) continue;
      const std::size_t slot = c * length + (t - schedule.warm_up()) / schedule.thin;
      draws.rho2[slot] = 12 * states[c].variance;
      draws.parameters[slot] = states[c].point;
    }
  }
  return draws;
}

// Moves the proposal to the mean of `points`, and halfway to their covariance.
void adapt(const std::vector<Parameters>& points, std::size_t dimension, Proposal& proposal) {
  const double share = 1 / static_cast<double>(points.size());
  proposal.centre = {};
  for (const Parameters& point : points) {
    add_scaled(proposal.centre.data(), share, point.data(), dimension);
  }
  Square covariance = proposal.scale.lazyProduct(proposal.scale.transpose()) / 2;
  for (Parameters point : points) {
    auto offset = leading(point, dimension);
    offset -= leading(proposal.centre, dimension);
    covariance += share / 2 * offset.lazyProduct(offset.transpose());
  }
  proposal.scale = damped_cholesky(covariance).matrixL();
}

}  // namespace

Draws Sampler::operator()(const Regression& regression, Engine engine, bool keep_parameters) const {
  Proposal proposal = laplace_proposal(regression);
  Schedule schedule{options_, options_.random_walk ? kWalkThinning : 1, keep_parameters};
  for (int attempt = 1;; ++attempt) {
    Draws draws = options_.random_walk ? run_random_walk(regression, proposal, schedule, engine)
                                       : run_independent(regression, proposal, schedule, engine);
    draws.mixing = diagnostics_(draws.rho2);
    draws.mixed = options_.min_ess == 0 ||
                  (draws.mixing.ess >= options_.min_ess && draws.mixing.rhat <= kMaxRhat);
    if (draws.mixed || attempt == kMaxAttempts) return draws;
    if (attempt > 1) adapt(draws.parameters, regression.n_parameters(), proposal);
    proposal.df = std::min(proposal.df, attempt > 1 ? kLeastProposalDf : kRetryProposalDf);
    schedule.thin *= 2;
    schedule.keep_parameters = true;
  }
}

}  // namespace copulanet::cdd
