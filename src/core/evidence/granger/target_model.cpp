#include "core/evidence/granger/target_model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/tasks.h"

namespace copulanet {

namespace {

// For each regulator, 2 log(the number of terms that compete with it), by the prior's weights.
Eigen::VectorXd search_penalties(const Problem& problem, const Target& target) {
  const Eigen::VectorXd weights = target.weights(problem.n_regulators);
  const double total = weights.sum() * problem.frame.lags;
  const auto penalty = [&](double weight) {
    return weight == 0 ? HUGE_VAL : 2 * std::log(total / weight);
  };
  const double usual = penalty(1);
  return weights.unaryExpr([&](double weight) { return weight == 1 ? usual : penalty(weight); });
}

double bic_penalty(const OwnModel& own) {
  return std::log(static_cast<double>(own.frame.n_used()));
}

// Serial correlation in what the own past leaves, as after a filter, multiplies the evidence that
// chance gives a term. Parents that came in by chance would then sharpen every other test.
double serial_penalty_factor(const SerialOrder<double>& order, const OwnModel& own) {
  const Eigen::VectorXd residual = own.residual.normalized();
  const ShortMemory memory = order.short_memory(residual.data());
  const double chance = order.short_weights().sum() / static_cast<double>(own.frame.n_used());
  const double factor = bartlett_factor(memory, ShortMemory(order.short_weights() * memory));
  return std::max(1.0, factor - kChanceMemoryMargin * chance);
}

void add_areas(const Path& path, int n_regulators, std::map<int, double>& areas) {
  const float* value = path.values.data();
  std::vector<double> sums(path.terms.size());
  for (const int size : path.sizes) {
    for (int k = 0; k < size; ++k) sums[k] += std::abs(*value++);
  }
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (sums[k] > 0) areas[path.terms[k] % n_regulators] += sums[k];
  }
}

std::vector<int> largest_first(const std::map<int, double>& sizes) {
  std::vector<std::pair<int, double>> sorted(sizes.begin(), sizes.end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<int> keys(sorted.size());
  std::transform(sorted.begin(), sorted.end(), keys.begin(), [](auto one) { return one.first; });
  return keys;
}

}  // namespace

TargetModel::TargetModel(std::size_t target, OwnModel own_model, Refit parents)
    : index(target),
      own(std::move(own_model)),
      refit(std::move(parents)),
      basis(refit.basis()),
      residual(residual_of(own.residual, basis)),
      df(own.frame.df() - static_cast<double>(basis.cols())),
      unused_rows(own.frame.unused_rows()) {
  if (residual.squaredNorm() < kAliased * own.response.squaredNorm()) residual.setZero();
  residual_length = normalise(residual);
}

std::vector<int> rows_missing_parents(const Frame& frame, const std::vector<int>& parents) {
  std::vector<int> rows;
  for (const int parent : parents) {
    const std::vector<int> missing = frame.missing_rows(parent, 1, frame.lags);
    std::vector<int> both;
    std::set_union(rows.begin(), rows.end(), missing.begin(), missing.end(),
                   std::back_inserter(both));
    if (2 * static_cast<double>(both.size()) < frame.df()) rows = both;
  }
  return rows;
}

TargetModels::TargetModels(const Problem& problem, const Selection& selection,
                           const Threads& threads)
    : problem_(problem),
      selection_(selection),
      threads_(threads),
      order_(problem.frame.serial_order()),
      design_(problem.frame.design(first_numbers(problem.n_regulators), threads.quiet)) {
  // Each step of a screening path costs a product with all of X unless the Gram matrix is there.
  const double df = std::sqrt(static_cast<double>(design_.n_terms()));
  if (selection.conditional)
    design_.share_gram_if_cheaper(problem.n_all_targets, df, threads.quiet);
}

// One target's search for parents, between two rounds.
struct TargetModels::Search {
  std::size_t index;
  OwnModel own;
  std::vector<int> pool;
  Eigen::VectorXd penalties;
  int round = 0;
};

void TargetModels::fit(const Use& use) const {
  const auto fit_block = [&](std::size_t first, std::size_t count) {
    std::vector<OwnModel> owns;
    for (std::size_t k = first; k < first + count; ++k)
      owns.emplace_back(problem_.frame, problem_.targets[k].gene, &design_);
    auto pools = selection_.conditional ? screen(owns, first) : decltype(screen({}, 0))(count);
    std::deque<Search> open;
    for (std::size_t k = 0; k < count; ++k) {
      if (owns[k].df() <= problem_.frame.lags || owns[k].residual.squaredNorm() == 0) continue;
      open.push_back(start(first + k, std::move(owns[k]), std::move(pools[k])));
    }
    while (!open.empty()) advance(open, use);
  };
  for_each_block(problem_.targets.size(), block_size(problem_, 1, threads_.count),
                 threads_.reported, fit_block);
}

// For each target, the regulators with the largest area under the path of what its own past leaves.
std::vector<std::vector<int>> TargetModels::screen(const std::vector<OwnModel>& owns,
                                                   std::size_t first) const {
  const int n_regulators = problem_.n_regulators;
  std::vector<PathRequest> requests;
  for (const OwnModel& own : owns) {
    const Target& target = problem_.targets[first + requests.size()];
    requests.push_back(
        {own.residual, term_weights(problem_, target, n_regulators, 0), kScreenSteps});
    normalise(requests.back().response);
  }
  std::vector<std::map<int, double>> areas(owns.size());
  for (const double alpha : selection_.alphas) {
    const std::vector<Path> paths =
        fit_paths(design_, requests, {alpha, kScreenStepRatio, kScreenTolerance, kScreenTerms});
    for (std::size_t k = 0; k < paths.size(); ++k) add_areas(paths[k], n_regulators, areas[k]);
  }
  std::vector<std::vector<int>> pools(owns.size());
  std::transform(areas.begin(), areas.end(), pools.begin(), largest_first);
  for (std::vector<int>& pool : pools) pool.resize(std::min(pool.size(), kPoolSize));
  return pools;
}

TargetModels::Search TargetModels::start(std::size_t index, OwnModel own,
                                         std::vector<int> pool) const {
  if (!selection_.conditional) return {index, std::move(own), {}, {}};
  Eigen::VectorXd penalties = search_penalties(problem_, problem_.targets[index]);
  penalties =
      penalties.cwiseMax(bic_penalty(own) + kPenaltyAboveBic) * serial_penalty_factor(order_, own);
  return {index, std::move(own), std::move(pool), std::move(penalties)};
}

// The best model from the pool. It takes `search.own`.
TargetModel TargetModels::choose(Search& search) const {
  for (;;) {
    throw_if_cancelled();
    Refit refit(search.own, search.pool, search.penalties);
    const std::vector<int> missing = rows_missing_parents(search.own.frame, refit.parents());
    if (++search.round == kMostRounds || missing.empty())
      return {search.index, std::move(search.own), std::move(refit)};
    search.own = OwnModel(search.own.frame.without(missing), problem_.targets[search.index].gene);
  }
}

// One round of the first few searches, which share a pass over the design. Those that find more
// regulators for their pool rejoin the queue.
void TargetModels::advance(std::deque<Search>& open, const Use& use) const {
  std::vector<TargetModel> models;
  Eigen::MatrixXd columns(design_.n_rows(), 0);
  const Eigen::Index enough = design_.fits_cache() ? 1 : kSharedColumns;
  while (columns.cols() < enough && models.size() < open.size()) {
    TargetModel& model = models.emplace_back(choose(open[models.size()]));
    model.first_product = columns.cols();
    columns = side_by_side(std::move(columns), model.own.basis_with(model.basis));
    model.last_product = columns.cols();
    columns = side_by_side(std::move(columns), model.residual);
  }
  const Eigen::MatrixXf products = design_.products(columns);
  std::vector<TargetModel> finished;
  for (TargetModel& model : models) {
    model.products = &products;
    Search search = std::move(open.front());
    open.pop_front();
    const bool more = selection_.conditional && search.round < kMostRounds;
    const auto newcomers = more ? entering(model, search.penalties) : std::vector<int>();
    if (newcomers.empty()) {
      finished.push_back(std::move(model));
      continue;
    }
    std::copy_n(newcomers.begin(), std::min(newcomers.size(), kMostNewcomers),
                std::back_inserter(search.pool));
    search.own = std::move(model.own);
    open.push_back(std::move(search));
  }
  use(finished);
}

// The regulators outside the pool that would enter the model, strongest first.
std::vector<int> TargetModels::entering(const TargetModel& model,
                                        const Eigen::VectorXd& penalties) const {
  Eigen::ArrayXf explained = design_.squares_without(model.unused_rows);
  subtract_products(explained, model.basis_products(), model.basis_products());
  explained = model.residual_products().array().square() / explained.max(kLeastNewToEnter);
  const Eigen::Index n = problem_.n_regulators;
  for (int k = 1; k < problem_.frame.lags; ++k)
    explained.head(n) = explained.head(n).max(explained.segment(k * n, n));
  for (const int regulator : model.refit.pool()) explained[regulator] = 0;
  const double least = -std::expm1(-penalties.minCoeff() / std::max(model.df - 1, 1.0));
  std::map<int, double> surpluses;
  for (int regulator = 0; regulator < n; ++regulator) {
    if (explained[regulator] <= least) continue;
    const double unexplained = std::max(1.0 - explained[regulator], kAliased);
    const double surplus = -(model.df - 1) * std::log(unexplained) - penalties[regulator];
    if (surplus > 0) surpluses[regulator] = surplus;
  }
  return largest_first(surpluses);
}

std::vector<int> TargetModels::chosen(const Target& target, const TargetModel& model) const {
  if (selection_.conditional && selection_.rule == Rule::kFdr) return model.refit.parents();
  const Eigen::VectorXd ebic = search_penalties(problem_, target).array() + bic_penalty(model.own);
  return selection_.conditional ? model.refit.under(ebic).parents() : entering(model, ebic);
}

}  // namespace copulanet
