// The rates of the Granger solver's kernels, in 10^9 single-precision multiply-adds a second.
// [[Rcpp::plugins(cpp17)]]
#include <Rcpp.h>

#include <vector>

#include "../bench/best-rate.h"
#include "core/regression/descent.h"

using namespace copulanet;

// A sweep in which every coefficient of a working set moves.
// [[Rcpp::export]]
double sweep_rate(std::size_t size) {
  std::vector<float> gram(size * size, 1e-3F);
  for (std::size_t k = 0; k < size; ++k) gram[k * size + k] = 1;
  const std::vector<float> ones(size, 1);
  return best_rate([&] {
    std::vector<float> coefficients(size);
    std::vector<float> gradient = ones;
    sweep({{gram.data(), size, size}, ones.data(), coefficients.data(), gradient.data()},
          {0.1F, 0.1F});
    return static_cast<double>(size * size);
  });
}

// The gradient of all terms from the Gram columns of `n_active` of them.
// [[Rcpp::export]]
double gradient_rate(std::size_t n_terms, std::size_t n_active) {
  const std::vector<float> gram(n_terms * n_active, 1e-3F);
  const std::vector<float> coefficients(n_active, 1e-3F);
  std::vector<float> gradient(n_terms);
  return best_rate([&] {
    subtract_columns(gradient.data(), {gram.data(), n_terms, n_active}, nullptr,
                     coefficients.data(), n_active);
    return static_cast<double>(gram.size());
  });
}
