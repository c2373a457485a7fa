// The prepare stage, and the shared kernels, for R.
#include <Rcpp.h>

#include <algorithm>
#include <string>
#include <vector>

#include "convert.h"
#include "core/math/crossprod.h"
#include "core/math/isa.h"
#include "core/prepare/ranks.h"
#include "parallel.h"

using namespace copulanet;

// The `entries` of `values` as scores, and the `zeros` that sparse ones are stored less: see
// Expression. Dense entries are rounded in the same way, so that both give the same bits.
// [[Rcpp::export(rng = false)]]
Rcpp::List gene_scores_cpp(SEXP values, const Rcpp::IntegerVector& batch,
                           const std::string& margins, int threads) {
  const Expression raw = expression_of(values);
  const Strata batches(batch.begin(), raw.n_samples);
  const Scale ranked = margins == "winsor" ? Scale::kWinsor : Scale::kNormal;
  const Margins transform(margins == "none" ? Scale::kNone : ranked, batches);
  auto entries = unset_vector<Rcpp::NumericVector>(raw.is_sparse() ? raw.starts[raw.n_genes]
                                                                   : Rf_xlength(values));
  const Rcpp::NumericMatrix zeros(static_cast<int>(batches.members.size()),
                                  static_cast<int>(raw.n_genes));
  double* const out = entries.begin();
  const MatrixView<double> all_zeros = view_of(zeros);
  for_values(raw.n_cells(), threads)(raw.n_genes, [&](std::size_t j) {
    const Entries gene = raw.entries(j);
    double* const scores = out + (gene.values - raw.values);
    transform.write_scores(gene, scores, all_zeros.column(j));
    for (std::size_t k = 0; k < gene.count; ++k) {
      const double zero = all_zeros.column(j)[batches.of_sample[gene.sample(k)]];
      scores[k] = raw.is_sparse() ? scores[k] - zero : scores[k] - zero + zero;
    }
  });
  if (!raw.is_sparse()) entries.attr("dim") = Rf_getAttrib(values, R_DimSymbol);
  return Rcpp::List::create(Rcpp::_["entries"] = entries, Rcpp::_["zeros"] = zeros);
}

// 0 is the baseline, 1 AVX2, 2 AVX-512. Returns the level that this processor allows of it.
// [[Rcpp::export(rng = false)]]
int force_isa_cpp(int level) {
  force_isa(std::min(static_cast<Isa>(level), best_isa()));
  return static_cast<int>(active_isa());
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix crossprod_cpp(const Rcpp::NumericMatrix& a, const Rcpp::NumericMatrix& b,
                                  int threads) {
  if (a.nrow() != b.nrow()) Rcpp::stop("The matrices must have as many rows as each other.");
  constexpr std::size_t kBlock = 96;
  Rcpp::NumericMatrix product = Rcpp::no_init(a.ncol(), b.ncol());
  const PackedColumns<double> packed{MatrixView<const double>(view_of(a))};
  const MatrixView<double> right = view_of(b);
  const MatrixView<double> out = view_of(product);
  for_each_block(out.cols, kBlock, for_values(static_cast<double>(a.size() + b.size()), threads),
                 [&](std::size_t first, std::size_t count) {
                   packed.crossprod(right.columns(first, count), out.columns(first, count));
                 });
  return product;
}
