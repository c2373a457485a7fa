#include "core/regression/path.h"

#include <algorithm>
#include <cmath>

#include "core/regression/constants.h"
#include "core/regression/working_set.h"
#include "core/tasks.h"

namespace copulanet {

namespace {

// One response on its way down the path. Each round is `solve()`, a full gradient, `check()`.
class Descent {
 public:
  Descent(const Design& design, const PathRequest& request, const PathOptions& options)
      : design_(design), request_(request), options_(options), set_(design) {}

  void write_residual(Eigen::Ref<Eigen::VectorXf> residual) const {
    residual.head(design_.n_rows()) = request_.response.cast<float>();
    set_.subtract_fit(design_.columns(), residual.data());
  }

  bool gram_is_cheaper() const {
    return design_.has_gram() && !path_.df.empty() &&
           kGramColumnCost * path_.df.back() < design_.n_rows();
  }

  void write_gradient(Eigen::Ref<Eigen::VectorXf> gradient) const {
    gradient = correlations_;
    set_.subtract_fit(design_.gram(), gradient.data());
  }

  void solve() {
    if (path_.df.empty()) return;
    const Penalty penalty{lasso_,
                          static_cast<float>(lasso_ * (1 - options_.alpha) / options_.alpha)};
    if (!set_.solve(penalty, static_cast<float>(options_.tolerance)))
      finish(PathEnd::kNotConverged);
  }

  // Spoils `gradient`. `found` is scratch space of the same length.
  void check(Eigen::Ref<Eigen::VectorXf> gradient, std::vector<int>& found) {
    if (path_.df.empty()) correlations_ = gradient;
    for (const auto& [term, weight] : request_.weights) gradient[term] *= weight;
    if (path_.df.empty()) start(gradient.cwiseAbs().maxCoeff());
    for (const int term : set_.terms()) gradient[term] = 0;
    const auto ratio = static_cast<float>(options_.step_ratio);
    const float near = std::max(lasso_ * std::pow(ratio, kLookAhead), kNoGradient);
    const auto last = found.begin() + static_cast<std::ptrdiff_t>(find_above(
                                          gradient.data(), gradient.size(), near, found.data()));
    const auto violates = [&](int term) { return std::abs(gradient[term]) > lasso_; };
    if (std::none_of(found.begin(), last, violates)) {
      record();
      lasso_ *= ratio;
      set_.extrapolate(ratio);
    }
    if (!done_) admit(gradient, found.begin(), last);
  }

  bool done() const { return done_; }

  Path take_path() {
    path_.terms = set_.terms();
    path_.terms.resize(path_.sizes.back());
    return std::move(path_);
  }

 private:
  using TermIterator = std::vector<int>::iterator;
  static constexpr float kNoGradient = 1e-7F;

  void start(float largest_gradient) {
    lasso_ = largest_gradient;
    path_.lambda_max = largest_gradient / options_.alpha;
  }

  void finish(PathEnd end) {
    path_.end = end;
    done_ = true;
  }

  void record() {
    const float* first = set_.coefficients();
    const float* last = first + set_.terms().size();
    path_.values.insert(path_.values.end(), first, last);
    path_.sizes.push_back(static_cast<int>(last - first));
    path_.df.push_back(static_cast<int>((last - first) - std::count(first, last, 0.0F)));
    path_.rss.push_back(set_.residual_sum_of_squares());
    if (path_.df.back() >= options_.max_df) {
      finish(PathEnd::kMaxDf);
    } else if (static_cast<int>(path_.df.size()) >= request_.n_steps) {
      finish(PathEnd::kComplete);
    }
  }

  // Among correlated terms most candidates fall back once the strongest have entered, so only
  // those are let in at once.
  void admit(const Eigen::Ref<Eigen::VectorXf>& gradient, TermIterator first, TermIterator last) {
    const auto size = static_cast<std::ptrdiff_t>(set_.terms().size());
    const auto count = std::min(last - first, 16 + size / 2);
    if (static_cast<std::size_t>(size + count) > kMostTerms) return finish(PathEnd::kTooDense);
    if (count < last - first) {
      std::nth_element(first, first + count, last,
                       [&](int a, int b) { return std::abs(gradient[a]) > std::abs(gradient[b]); });
    }
    std::for_each(first, first + count,
                  [&](int term) { set_.add(term, correlations_[term], penalty_factor(term)); });
  }

  float penalty_factor(int term) const {
    const auto listed =
        std::lower_bound(request_.weights.begin(), request_.weights.end(), term,
                         [](const TermWeight& entry, int sought) { return entry.term < sought; });
    return listed != request_.weights.end() && listed->term == term ? 1 / listed->weight : 1;
  }

  const Design& design_;
  const PathRequest& request_;
  const PathOptions& options_;
  WorkingSet set_;
  Eigen::VectorXf correlations_;
  float lasso_ = 0;
  bool done_ = false;
  Path path_;
};

}  // namespace

double likely_terms(double n_rows, double n_terms, double alpha) {
  return std::min({n_terms, n_rows / std::sqrt(alpha), static_cast<double>(kMostTerms)});
}

double solver_bytes(double n_rows, double n_terms, double n_working, int threads) {
  const double gram = Design::gram_fits(n_rows, n_terms) ? 4 * n_terms * n_terms : 0;
  const double block = 400 * n_terms + std::min(5e8, 200 * n_working * n_working);
  return 8 * n_terms * n_rows + gram + threads * block;
}

std::vector<Path> fit_paths(const Design& design, const std::vector<PathRequest>& requests,
                            const PathOptions& options) {
  std::vector<Descent> descents;
  descents.reserve(requests.size());
  for (const PathRequest& request : requests) descents.emplace_back(design, request, options);
  const auto n_requests = static_cast<Eigen::Index>(requests.size());
  Eigen::MatrixXf residuals = Eigen::MatrixXf::Zero(design.columns().rows(), n_requests);
  Eigen::MatrixXf gradients = Eigen::MatrixXf::Zero(padded(design.n_terms()), n_requests);
  std::vector<int> found(gradients.rows());
  std::vector<Descent*> waiting;
  do {
    waiting.clear();
    for (Descent& descent : descents) {
      // While the Gram matrix serves, a response runs on alone and keeps its data in the cache.
      while (!descent.done()) {
        throw_if_cancelled();
        descent.solve();
        if (descent.done() || !descent.gram_is_cheaper()) break;
        descent.write_gradient(gradients.col(0));
        descent.check(gradients.col(0), found);
      }
      if (descent.done()) continue;
      descent.write_residual(residuals.col(static_cast<Eigen::Index>(waiting.size())));
      waiting.push_back(&descent);
    }
    const auto n_waiting = static_cast<Eigen::Index>(waiting.size());
    design.products(residuals.leftCols(n_waiting), gradients.leftCols(n_waiting));
    for (Eigen::Index k = 0; k < n_waiting; ++k) waiting[k]->check(gradients.col(k), found);
  } while (!waiting.empty());

  std::vector<Path> paths;
  paths.reserve(descents.size());
  for (Descent& descent : descents) paths.push_back(descent.take_path());
  return paths;
}

}  // namespace copulanet
