// The tests of dependence between genes, for R.
#include <Rcpp.h>

#include <algorithm>
#include <functional>
#include <vector>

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

std::vector<TestedGene> tested_genes(const CddInput& data, const List& input, int threads) {
  const auto closure = Rcpp::as<std::vector<double>>(input["closure"]);
  const auto pull = Rcpp::as<std::vector<double>>(input["pull"]);
  const auto doubt = Rcpp::as<std::vector<double>>(input["doubt"]);
  return data.each_gene(threads, [&](std::size_t j) {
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

void mark_wanted(std::vector<Dependence>& pairs, std::vector<int> regulators) {
  std::sort(regulators.begin(), regulators.end());
  for (Dependence& pair : pairs)
    pair.wanted = std::binary_search(regulators.begin(), regulators.end(), pair.from);
}

}  // namespace

// Two genes that may regulate each other are tested at each as a target. `input$mirrored` lists
// the genes whose pairs only the later of the two need return.
// [[Rcpp::export(rng = false)]]
Rcpp::List dependence_evidence_cpp(const Rcpp::List& input, int threads, SEXP progress) {
  const CddInput data(input);
  const auto genes = tested_genes(data, input, threads);
  const Candidates candidates{genes,
                              data.samples,
                              targets_of(input),
                              Rcpp::as<int>(input["n_regulators"]),
                              each_from_zero<std::uint32_t>(input["partners"]),
                              Rcpp::as<double>(input["fdr"])};
  const auto mirrored = Rcpp::as<std::vector<bool>>(input["mirrored"]);
  Shortlist shortlist(keep_rule_of(input["keep"]), candidates.n_regulators);
  std::vector<std::vector<Dependence>> rows(candidates.targets.size());
  const auto best = each_from_zero(input["best"]);
  const auto screen_block = [&](std::size_t k, std::size_t count) {
    for (auto& pairs : screen_targets(candidates, k, count)) {
      if (!best.empty()) mark_wanted(pairs, best[k]);
      shortlist.add(pairs);
      const int to = candidates.targets[k].gene;
      std::copy_if(pairs.begin(), pairs.end(), std::back_inserter(rows[k]),
                   [&](const Dependence& pair) {
                     return pair.from < to || !mirrored[pair.from] || !mirrored[to];
                   });
      ++k;
    }
  };
  for_each_block(rows.size(), Rcpp::as<std::size_t>(input["block_size"]),
                 on_threads(threads, progress), screen_block);
  EvidenceTable table(rows, candidates.targets);
  table.add("serial", &Dependence::serial);
  table.add("feature_from", &Dependence::feature_b).add("feature_to", &Dependence::feature_a);
  table.add("best_correlation", &Dependence::best_correlation);
  table.add("best_inflation", &Dependence::best_inflation);
  return table.with(shortlist, List::create());
}

// The rows of `neighbours` for each of `centres` end at `ends`. One result for each row.
// [[Rcpp::export(rng = false)]]
Rcpp::List cdd_prune_cpp(const Rcpp::List& input, int threads, SEXP progress) {
  const CddInput data(input);
  const auto genes = data.each_gene(
      threads, [&](std::size_t j) { return ScoredGene(data.scores, j, data.samples); });
  const Indices centres = from_zero<std::uint32_t>(input["centres"]);
  const auto ends = Rcpp::as<std::vector<std::ptrdiff_t>>(input["ends"]);
  const std::vector<Neighbour> neighbours = neighbours_of(input["neighbours"]);
  const auto fdr = Rcpp::as<double>(input["fdr"]);
  std::vector<Explanation> results(neighbours.size());
  run_tasks(centres.size(), threads, progress, [&](std::size_t i) {
    const std::ptrdiff_t first = i == 0 ? 0 : ends[i - 1];
    const auto own =
        explain_neighbours(genes, data.samples, centres[i],
                           {neighbours.begin() + first, neighbours.begin() + ends[i]}, fdr);
    std::copy(own.begin(), own.end(), results.begin() + first);
  });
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
  const auto genes = tested_genes(data, input, threads);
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
    std::vector<float> column(n);
    ScoredGene(data.scores, j, data.samples, 1).write_features(data.samples, {column.data(), n, 1});
    std::copy(column.begin(), column.end(), out.column(j));
  });
  return scores;
}
