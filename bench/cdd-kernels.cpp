// How close the hot kernels of CDD come to this machine's limit for multiply-adds.
// [[Rcpp::plugins(cpp17)]]
#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "../bench/best-rate.h"
#include "core/evidence/direction/kernels.h"
#include "core/math/chunks.h"

#define COPULANET_KERNELS "../bench/cdd-kernels.h"
#include "core/math/for_each_isa.h"

using namespace copulanet;

// [[Rcpp::export]]
Rcpp::DataFrame kernel_rates() {
  // Multiplications and multiply-adds at a node, counted in the AVX2 code of the linear model.
  constexpr double kPerNode = 82;
  constexpr std::size_t kSize = 2048;
  std::vector<double> in(3 * kSize, 0.4);
  std::vector<double> out(2 * kSize, 0.1);
  const cdd::NodesView nodes{{in.data(), 16, 2}, in.data(), in.data(), 100, -50, false};
  const double limit = best_rate([] { return COPULANET_DISPATCH(multiply_adds)(20000); });
  const double likelihood = best_rate([&] {
    COPULANET_DISPATCH(evaluate_draws<double>)
    (nodes, {in.data(), kSize, 3}, out.data(), &out[kSize]);
    return kPerNode * 16 * kSize;
  });
  constexpr std::size_t kGenes = 96;
  const Chunked features(kChunkRows, 2 * kGenes);
  const MatrixView<float> chunk = features[0];
  std::fill_n(chunk.data, chunk.cols * chunk.stride, 0.5F);
  std::vector<float> products(kGenes * kGenes);
  const double product = best_rate([&] {
    add_products(chunk.columns(0, kGenes), chunk.columns(kGenes, kGenes),
                 {products.data(), kGenes, kGenes});
    return static_cast<double>(kChunkRows * kGenes * kGenes);
  });
  const std::vector<float> slopes(4 * kGenes);
  const double residuals = best_rate([&] {
    subtract_product(chunk.columns(0, kGenes), {slopes.data(), kGenes, 4},
                     chunk.columns(kGenes, 4));
    return static_cast<double>(kChunkRows * kGenes * 4);
  });
  return Rcpp::DataFrame::create(
      Rcpp::Named("kernel") =
          Rcpp::CharacterVector{"likelihood of draws (double)", "products of features (float)",
                                "removing terms (float)"},
      Rcpp::Named("rate") = Rcpp::NumericVector{likelihood, product, residuals},
      Rcpp::Named("limit") = Rcpp::NumericVector{limit, 2 * limit, 2 * limit});
}
