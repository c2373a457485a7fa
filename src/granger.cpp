// The Granger engine, for R.
#include <Rcpp.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "core/evidence/granger/effects.h"
#include "core/evidence/granger/frame.h"
#include "core/evidence/granger/network.h"
#include "core/evidence/granger/same_time.h"
#include "evidence.h"
#include "parallel.h"

using namespace copulanet;
using Rcpp::Named, Rcpp::as, Rcpp::List, Rcpp::NumericVector;

Frame copulanet::frame_of(const List& frame) {
  const auto vector = [&](const char* name) {
    SEXP values = frame[name];
    return Eigen::Map<const Eigen::VectorXd>(REAL(values), Rf_xlength(values));
  };
  const auto scale = vector("scale");
  const auto step = vector("step");
  const auto nuisance = std::make_shared<Nuisance<double>>(
      INTEGER(frame["group"]), view_of(frame["nuisance"]), scale.data());
  return {scores_of(frame["scores"]),
          from_zero(frame["samples"]),
          as<int>(frame["lags"]),
          scale,
          step,
          nuisance};
}

namespace {

Problem problem_of(const List& input) {
  return {frame_of(input["frame"]), as<int>(input["n_regulators"]), targets_of(input),
          as<double>(input["n_all_targets"])};
}

Selection selection_of(const List& options) {
  const std::map<std::string, Rule> rules{{"fdr", Rule::kFdr},
                                          {"ebic", Rule::kEbic},
                                          {"bic", Rule::kBic},
                                          {"aic", Rule::kAic},
                                          {"cv", Rule::kCv}};
  return {rules.at(as<std::string>(options["select"])),
          as<bool>(options["conditional"]),
          as<std::vector<double>>(options["alpha"]),
          as<double>(options["step_ratio"]),
          as<int>(options["n_lambda"]),
          each_from_zero(options["folds"])};
}

Threads threads_of(const Problem& problem, int count, SEXP progress) {
  const Frame& frame = problem.frame;
  const double n_values =
      frame.scores.n_cells() * frame.lags * static_cast<double>(frame.scores.n_genes);
  return {count, for_values(n_values, count), on_threads(count, progress)};
}

std::string flag_of(PathEnd end, bool at_floor) {
  if (end == PathEnd::kTooDense) return "its path ended early, with too many terms";
  if (end == PathEnd::kNotConverged) return "its path ended early, not converging";
  return at_floor ? "the penalty reached its floor" : "";
}

}  // namespace

// [[Rcpp::export(rng = false)]]
int most_lags_cpp() { return kMostLags; }

// The memory that the solver takes, and the terms that a path of this `alpha` is likely to hold.
// With NA there are only screening paths.
// [[Rcpp::export(rng = false)]]
Rcpp::List solver_needs_cpp(double n_rows, double n_terms, double alpha, int threads) {
  const double terms = std::isnan(alpha) ? 2 * kScreenTerms : likely_terms(n_rows, n_terms, alpha);
  return List::create(Named("bytes") = solver_bytes(n_rows, n_terms, terms, threads),
                      Named("terms") = terms);
}

// A path for each target. path_steps_cpp() and path_terms_cpp() read them.
// [[Rcpp::export(rng = false)]]
Rcpp::List granger_paths_cpp(const Rcpp::List& input, const Rcpp::List& options, int threads,
                             SEXP progress) {
  const Problem problem = problem_of(input);
  const Threads pool = threads_of(problem, threads, progress);
  std::vector<TargetPath> fitted(problem.targets.size());
  TargetPaths(problem, {}, as<bool>(options["add_own_past"]), pool)
      .fit(first_numbers(fitted.size()),
           std::vector<int>(fitted.size(), as<int>(options["n_lambda"])),
           {as<double>(options["alpha"]), as<double>(options["step_ratio"]),
            as<double>(options["tolerance"]), INT_MAX},
           [&](int k, TargetPath fit) { fitted[k] = std::move(fit); });
  std::size_t n_values = 0;
  for (const TargetPath& fit : fitted) n_values += fit.path.values.size();
  expect_allocations(sizeof(double) * n_values);
  List paths(fitted.size());
  std::vector<double*> values(fitted.size());
  for (R_xlen_t k = 0; k < paths.size(); ++k) {
    const Path& path = fitted[k].path;
    NumericVector cells = Rcpp::no_init(static_cast<R_xlen_t>(path.values.size()));
    values[k] = cells.begin();
    paths[k] =
        List::create(Named("lambda_max") = path.lambda_max, Named("terms") = path.terms,
                     Named("sizes") = path.sizes, Named("values") = cells, Named("df") = path.df,
                     Named("rss") = path.rss, Named("problem") = flag_of(path.end, false),
                     Named("n_rows") = fitted[k].n_rows);
  }
  pool.quiet(fitted.size(), [&](std::size_t k) {
    const Path path = std::move(fitted[k].path);
    std::copy(path.values.begin(), path.values.end(), values[k]);
  });
  return paths;
}

// A row for each step of a path.
// [[Rcpp::export(rng = false)]]
Rcpp::List path_steps_cpp(const Rcpp::List& path, double step_ratio) {
  const Rcpp::IntegerVector df = path["df"];
  const NumericVector rss = path["rss"];
  const std::vector<int> steps = first_numbers(df.size());
  const auto lambda_max = as<double>(path["lambda_max"]);
  const auto criterion = [&, n_rows = as<double>(path["n_rows"])](Rule rule) {
    return column_of<NumericVector>(
        steps, [&](int s) { return information_criterion(rule, n_rows, rss[s], df[s]); });
  };
  return List::create(Named("step") = Rcpp::seq_along(df),
                      Named("lambda") = column_of<NumericVector>(
                          steps, [&](int s) { return lambda_max * std::pow(step_ratio, s); }),
                      Named("df") = df, Named("r_squared") = 1 - rss,
                      Named("aic") = criterion(Rule::kAic), Named("bic") = criterion(Rule::kBic));
}

// A row for each non-zero coefficient of a path: at every step, or with `only` above 0 at that one
// or the last before it.
// [[Rcpp::export(rng = false)]]
Rcpp::List path_terms_cpp(const Rcpp::List& path, int n_genes, int only) {
  const auto terms = as<std::vector<int>>(path["terms"]);
  const auto sizes = as<std::vector<int>>(path["sizes"]);
  const auto n_steps = static_cast<int>(sizes.size());
  const double* value = REAL(path["values"]);
  std::vector<int> from, lag, step;
  std::vector<double> estimate;
  for (int s = 1; s <= n_steps; value += sizes[s++ - 1]) {
    for (int k = 0; (only == 0 || s == std::min(only, n_steps)) && k < sizes[s - 1]; ++k) {
      if (value[k] == 0) continue;
      from.push_back(terms[k] % n_genes + 1);
      lag.push_back(terms[k] / n_genes + 1);
      step.push_back(s);
      estimate.push_back(value[k]);
    }
  }
  return List::create(Named("from") = from, Named("lag") = lag, Named("step") = step,
                      Named("estimate") = estimate);
}

// The `edges` that the rule chooses, each target's place on its path, and the largest evidence for
// each lag of a target's own past.
// [[Rcpp::export(rng = false)]]
Rcpp::List granger_choices_cpp(const Rcpp::List& input, int threads, SEXP progress) {
  const Problem problem = problem_of(input);
  const Choices choices = choose_regulators(problem, selection_of(input["options"]),
                                            threads_of(problem, threads, progress));
  std::vector<int> from, to;
  for (std::size_t k = 0; k < problem.targets.size(); ++k) {
    for (const auto& chosen : choices.regulators[k].sizes) from.push_back(chosen.first + 1);
    to.resize(from.size(), problem.targets[k].gene + 1);
  }
  const Eigen::VectorXd largest = choices.lag_evidence.rowwise().maxCoeff();
  return List::create(
      Named("edges") = List::create(Named("from") = from, Named("to") = to),
      Named("alpha") =
          column_of<NumericVector>(choices.regulators, [](const Choice& one) { return one.alpha; }),
      Named("step") =
          column_of<NumericVector>(choices.regulators, [](const Choice& one) { return one.step; }),
      Named("lag_evidence") = NumericVector(largest.data(), largest.data() + largest.size()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List granger_evidence_cpp(const Rcpp::List& input, int threads, SEXP progress) {
  const Problem problem = problem_of(input);
  const List options = input["options"];
  const Selection selection = selection_of(options);
  Shortlist shortlist(keep_rule_of(input["keep"]), problem.n_regulators);
  const Weighing weighing{frame_of(input["declared"]),
                          as<std::string>(options["margins"]) != "none",
                          as<double>(input["rounding"]), as<bool>(options["same_time"]),
                          as<double>(input["least_correlation"])};
  const LaggedNetwork network =
      weigh_edges(problem, selection, weighing, shortlist, threads_of(problem, threads, progress));
  EvidenceTable table(network.evidence, problem.targets, threads);
  table.add("copy", &LaggedEvidence::copy).add("same_time", &LaggedEvidence::same_time);
  table.add("p_lead", &LaggedEvidence::p_lead);
  if (selection.rule != Rule::kFdr) table.add("chosen", &LaggedEvidence::chosen);
  if (selection.on_paths()) table.add("coefficient", &LaggedEvidence::coefficient);
  const auto flags = column_of<Rcpp::CharacterVector>(
      network.choices, [](const Choice& one) { return flag_of(one.end, one.at_floor); });
  const Rcpp::LogicalVector tested(network.tested.begin(), network.tested.end());
  return table.with(shortlist, List::create(Named("tested") = tested, Named("flag") = flags,
                                            Named("n_doubtful") = network.n_doubtful));
}

// For each of `targets`, its regression on the matching element of `regulators`. `lags` is empty,
// or matches `regulators` and names the terms that need a standard error.
// [[Rcpp::export(rng = false)]]
Rcpp::List granger_effects_cpp(const Rcpp::List& frame, const Rcpp::IntegerVector& targets,
                               const Rcpp::List& regulators, const Rcpp::List& lags, int threads) {
  const Frame rows = frame_of(frame);
  const Calibration calibration(rows);
  const std::vector<int> to = from_zero(targets);
  const std::vector<std::vector<int>> from = each_from_zero(regulators);
  auto wanted = as<std::vector<std::vector<int>>>(lags);
  wanted.resize(to.size());
  std::vector<Effects> fits(to.size());
  std::vector<std::vector<std::size_t>> of_gene(rows.scores.n_genes);
  for (std::size_t k = 0; k < to.size(); ++k) of_gene[to[k]].push_back(k);
  run_tasks(of_gene.size(), threads, R_NilValue, [&](std::size_t gene) {
    if (of_gene[gene].empty()) return;
    const TargetEffects target(rows, calibration, static_cast<int>(gene));
    for (const std::size_t k : of_gene[gene]) fits[k] = target.regress(from[k], wanted[k]);
  });
  std::vector<double> estimate, std_error, df, n;
  for (const Effects& fit : fits) {
    estimate.insert(estimate.end(), fit.estimates.begin(), fit.estimates.end());
    std_error.insert(std_error.end(), fit.std_errors.begin(), fit.std_errors.end());
    df.resize(estimate.size(), fit.df);
    n.resize(estimate.size(), fit.n);
  }
  return List::create(Named("estimate") = estimate, Named("std_error") = std_error,
                      Named("df") = df, Named("n") = n);
}

// For each pair of genes: the `correlation` of their innovations, and the fields of its Lead.
// [[Rcpp::export(rng = false)]]
Rcpp::List same_time_pairs_cpp(const Rcpp::List& frame, const Rcpp::IntegerVector& from,
                               const Rcpp::IntegerVector& to, const Rcpp::IntegerVector& lag,
                               int threads) {
  const Frame rows = frame_of(frame);
  const SerialOrder<double> order = rows.serial_order();
  std::vector<Eigen::VectorXd> levels(rows.scores.n_genes);
  std::vector<Eigen::VectorXd> innovations(levels.size());
  run_tasks(levels.size(), threads, R_NilValue, [&](std::size_t gene) {
    const OwnModel own(rows, static_cast<int>(gene));
    levels[gene] = own.response.normalized();
    innovations[gene] = own.residual.normalized();
  });
  const std::vector<int> first = from_zero(from);
  const std::vector<int> second = from_zero(to);
  const auto lags = as<std::vector<int>>(lag);
  std::vector<double> correlations(lags.size());
  std::vector<Lead> leads(lags.size());
  run_tasks(leads.size(), threads, R_NilValue, [&](std::size_t k) {
    correlations[k] = innovations[first[k]].dot(innovations[second[k]]);
    leads[k] = lead_of(rows, order, levels[first[k]], levels[second[k]], lags[k]);
  });
  const auto field = [&](double Lead::*member) {
    return column_of<NumericVector>(leads, [&](const Lead& lead) { return lead.*member; });
  };
  return List::create(Named("correlation") = correlations, Named("lead") = field(&Lead::estimate),
                      Named("by_memory") = field(&Lead::by_memory),
                      Named("slack") = field(&Lead::slack),
                      Named("std_error") = field(&Lead::std_error));
}

// Each gene on its own past and the nuisance: `rss`, `df` and the weighted `residuals` (rows x
// genes, NA where the gene is missing).
// [[Rcpp::export(rng = false)]]
Rcpp::List own_fits_cpp(const Rcpp::List& frame, int threads) {
  const Frame all_rows = frame_of(frame);
  const std::size_t n_genes = all_rows.scores.n_genes;
  std::vector<double> rss(n_genes);
  std::vector<double> df(n_genes);
  Rcpp::NumericMatrix residuals(static_cast<int>(all_rows.n_rows()), static_cast<int>(n_genes));
  const MatrixView<double> out = view_of(residuals);
  for_values(static_cast<double>(residuals.size()) * all_rows.lags, threads)(
      n_genes, [&](std::size_t gene) {
        const OwnModel own(all_rows, static_cast<int>(gene));
        rss[gene] = own.residual.squaredNorm();
        df[gene] = own.df();
        Eigen::Map<Eigen::ArrayXd>(out.column(gene), all_rows.n_rows()) =
            (own.frame.scale.array() > 0).select(own.residual.array(), NAN);
      });
  return List::create(Named("rss") = rss, Named("df") = df, Named("residuals") = residuals);
}
