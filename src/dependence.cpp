// The tests of dependence between genes, for R.
#include <Rcpp.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "cdd_input.h"
#include "core/evidence/dependence/prune.h"
#include "core/evidence/dependence/screen.h"
#include "evidence.h"

using namespace copulanet;
using namespace copulanet::cdd;
using Rcpp::IntegerVector;
using Rcpp::List;
using Rcpp::Named;
using Rcpp::NumericVector;

namespace {

std::vector<TestedGene> tested_genes(const CddInput& data, const List& input, int threads,
                                     const Progress& progress) {
  const auto closure = Rcpp::as<std::vector<double>>(input["closure"]);
  const auto pull = Rcpp::as<std::vector<double>>(input["pull"]);
  const auto doubt = Rcpp::as<std::vector<double>>(input["doubt"]);
  return data.each_gene(threads, progress, [&](std::size_t j) {
    return TestedGene(data.scores, j, data.samples, {closure[j], pull[j], doubt[j]});
  });
}

std::vector<Neighbour> neighbours_of(const List& table) {
  const Indices genes = from_zero<std::uint32_t>(table["neighbour"]);
  const IntegerVector own = table["own_feature"];
  const IntegerVector centre = table["centre_feature"];
  const NumericVector correlation = table["correlation"];
  const NumericVector inflation = table["inflation"];
  std::vector<Neighbour> out;
  for (R_xlen_t i = 0; i < own.size(); ++i) {
    out.push_back({genes[i], static_cast<std::uint32_t>(own[i]),
                   static_cast<std::uint32_t>(centre[i]), correlation[i], inflation[i]});
  }
  return out;
}

// The rows of `input$neighbours` for each of `input$centres` end at `input$ends`.
std::vector<Centre> centres_of(const List& input) {
  const std::vector<Neighbour> neighbours = neighbours_of(input["neighbours"]);
  const auto ends = Rcpp::as<std::vector<std::ptrdiff_t>>(input["ends"]);
  std::vector<Centre> centres;
  std::ptrdiff_t first = 0;
  for (const std::uint32_t gene : from_zero<std::uint32_t>(input["centres"])) {
    const std::ptrdiff_t last = ends[centres.size()];
    centres.push_back(
        {gene, {neighbours.begin() + std::exchange(first, last), neighbours.begin() + last}});
  }
  return centres;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List dependence_evidence_cpp(const Rcpp::List& input, int threads, SEXP progress) {
  const CddInput data(input);
  const Progress report = reporter(progress);
  const auto genes = tested_genes(data, input, threads, part_of(report, 0, kFittingShare));
  const Candidates candidates{genes,
                              data.samples,
                              targets_of(input),
                              Rcpp::as<int>(input["n_regulators"]),
                              each_from_zero<std::uint32_t>(input["partners"]),
                              Rcpp::as<std::vector<bool>>(input["mirrored"]),
                              Rcpp::as<double>(input["fdr"]),
                              each_from_zero<std::uint32_t>(input["wanted"]),
                              Rcpp::as<double>(input["keep_below"])};
  const auto rows =
      screen(candidates, on_threads(threads, R_NilValue), part_of(report, kFittingShare, 1));
  EvidenceTable table(rows, candidates.targets, threads);
  table.add("serial", &Dependence::serial);
  table.add("feature_from", &Dependence::feature_b).add("feature_to", &Dependence::feature_a);
  table.add("best_correlation", &Dependence::best_correlation);
  table.add("best_inflation", &Dependence::best_inflation);
  return List::create(Named("edges") = table.columns());
}

// One result for each row of `input$neighbours`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cdd_prune_cpp(const Rcpp::List& input, int threads, SEXP progress) {
  const CddInput data(input);
  const Progress report = reporter(progress);
  const auto genes = data.each_gene(threads, part_of(report, 0, 0.5), [&](std::size_t j) {
    Chunked features(data.samples.n, kFeatures);
    return ScoredGene(data.scores, j, data.samples, features);
  });
  std::vector<Explanation> results;
  for (const auto& own :
       explain_neighbours(genes, data.samples, centres_of(input), Rcpp::as<double>(input["fdr"]),
                          on_threads(threads, R_NilValue), part_of(report, 0.5, 1)))
    results.insert(results.end(), own.begin(), own.end());
  const auto by = [](const Explanation& result) {
    return result.by < 0 ? NA_INTEGER : result.by + 1;
  };
  return List::create(
      Named("p_value") = column_of<NumericVector>(results, std::mem_fn(&Explanation::p_value)),
      Named("drop") = column_of<NumericVector>(results, std::mem_fn(&Explanation::largest_drop)),
      Named("by") = column_of<IntegerVector>(results, by));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cdd_correlations_cpp(const Rcpp::List& input, int threads) {
  const CddInput data(input);
  const auto genes = tested_genes(data, input, threads, unreported);
  const Indices from = from_zero<std::uint32_t>(input["from"]);
  const Indices to = from_zero<std::uint32_t>(input["to"]);
  std::vector<Correlation> results(from.size());
  run_tasks(results.size(), threads, R_NilValue, [&](std::size_t i) {
    results[i] = fisher_correlation(genes[from[i]], genes[to[i]], data.samples);
  });
  const auto column = [&](auto field) {
    return column_of<NumericVector>(results, [&](const Correlation& result) {
      return std::isnan(result.*field) ? NA_REAL : result.*field;
    });
  };
  return List::create(Named("estimate") = column(&Correlation::estimate),
                      Named("std_error") = column(&Correlation::std_error),
                      Named("df") = column(&Correlation::df));
}

// Each gene's normal scores, free of the nuisance, as a unit column.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix adjusted_scores_cpp(const Rcpp::List& input, int threads) {
  const CddInput data(input);
  const std::size_t n = data.samples.n;
  Rcpp::NumericMatrix scores =
      Rcpp::no_init(static_cast<int>(n), static_cast<int>(data.scores.n_genes));
  const MatrixView<double> out = view_of(scores);
  run_tasks(out.cols, threads, R_NilValue, [&](std::size_t j) {
    Chunked score(n, 1);
    const ScoredGene gene(data.scores, j, data.samples, score);
    for (std::size_t k = 0; k < score.n_chunks(); ++k)
      std::copy_n(score[k].data, score[k].rows, out.column(j) + k * kChunkRows);
  });
  return scores;
}
