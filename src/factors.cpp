// Hidden factors and hidden order, for R.
#include <Rcpp.h>

#include <cmath>
#include <optional>
#include <vector>

#include "cdd_input.h"
#include "convert_eigen.h"
#include "core/prepare/factors.h"
#include "core/prepare/wiring.h"

using namespace copulanet;
using Eigen::Index;
using Rcpp::Named;

namespace {

FactorModel model_of(const Rcpp::List& model) {
  const Rcpp::NumericVector noise = model["noise"];
  const auto table = matrix_of(model["links"]);
  std::vector<Link> links(table.rows());
  for (Index k = 0; k < table.rows(); ++k)
    links[k] = {std::lround(table(k, 0)) - 1, std::lround(table(k, 1)) - 1, table(k, 2)};
  return {matrix_of(model["loadings"]), Eigen::VectorXd::Map(noise.begin(), noise.size()), links};
}

// A row of `links` holds two genes and the correlation of their noise.
Rcpp::List model_to_r(const FactorModel& model) {
  Eigen::MatrixXd links(model.links.size(), 3);
  Index row = 0;
  for (const auto& [a, b, correlation] : model.links)
    links.row(row++) << static_cast<double>(a + 1), static_cast<double>(b + 1), correlation;
  return Rcpp::List::create(
      Named("loadings") = as_r_matrix(model.loadings), Named("noise") = as_r_vector(model.noise),
      Named("links") = as_r_matrix(links), Named("uncertainty") = as_r_matrix(model.uncertainty()),
      Named("weights") = as_r_matrix(model.weights()),
      Named("breadth") = as_r_vector(model.breadths()));
}

// The genes as unit columns, free of all that their adjustment holds.
ColumnSource adjusted_columns(const CddInput& data, int threads) {
  return cdd::feature_source({data.scores, data.samples, first_positions(data.scores.n_genes)},
                             on_threads(threads, R_NilValue));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
double noise_edge_cpp(double n_genes, double df) { return noise_edge(n_genes, df); }

// A negative `count` is found from the data.
// [[Rcpp::export(rng = false)]]
Rcpp::List fit_factors_cpp(const Rcpp::NumericMatrix& correlations, double df, int count,
                           int most) {
  const auto matrix = matrix_of(correlations);
  const auto given = count < 0 ? std::nullopt : std::optional<Index>(count);
  return model_to_r(interruptibly([&] { return fit_factors(matrix, df, given, most); }));
}

// `local` is NA for a factor that too few genes follow.
// [[Rcpp::export(rng = false)]]
Rcpp::List wiring_cpp(const Rcpp::NumericMatrix& correlations, const Rcpp::List& model, double df,
                      const std::vector<bool>& is_regulator, const std::vector<bool>& barred) {
  const Wiring wiring =
      find_wiring(matrix_of(correlations), model_of(model), df, {is_regulator, barred});
  const auto as_flag = [](FactorKind kind) {
    return kind == FactorKind::kUnclear ? NA_LOGICAL : static_cast<int>(kind == FactorKind::kLocal);
  };
  return Rcpp::List::create(Named("local") = column_of<Rcpp::LogicalVector>(wiring.kinds, as_flag),
                            Named("wired") = wiring.share);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix adjusted_correlations_cpp(const Rcpp::List& input, int threads) {
  const CddInput data(input);
  const ColumnSource genes = adjusted_columns(data, threads);
  return as_r_matrix(own_products(genes, on_threads(threads, R_NilValue)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List measure_factors_cpp(const Rcpp::List& input, const Rcpp::List& model, int threads) {
  const CddInput data(input);
  const MeasuredFactors measured = measure_factors(adjusted_columns(data, threads), model_of(model),
                                                   on_threads(threads, R_NilValue));
  Rcpp::List out = model_to_r(measured.model);
  out.push_back(as_r_matrix(measured.sums), "sums");
  return out;
}

// For each gene, the z of its correlation between a sample and the next one of its run.
// [[Rcpp::export(rng = false)]]
std::vector<double> neighbour_z_cpp(const Rcpp::List& input, const std::vector<int>& runs,
                                    int threads) {
  const CddInput data(input);
  const ColumnSource genes = adjusted_columns(data, threads);
  std::vector<double> z(genes.cols);
  run_tasks(z.size(), threads, R_NilValue, [&](std::size_t j) {
    const Eigen::VectorXf gene = genes.take({static_cast<Index>(j)}).whole();
    double sum = 0;
    double squares = 0;
    double least = 1e-300;
    for (Index i = 1; i < gene.size(); ++i) {
      if (runs[i] != runs[i - 1]) continue;
      const double product = gene[i] * gene[i - 1];
      sum += product;
      squares += product * product;
      least += 1 / std::pow(gene.size(), 2);
    }
    z[j] = sum / std::sqrt(std::max(squares, least));
  });
  return z;
}
