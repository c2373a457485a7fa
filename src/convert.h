// R objects as the core sees them, and back. Indices from R count from 1.
#pragma once

#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "core/memory.h"
#include "core/prepare/expression.h"

namespace copulanet {

// `matrix` must be a double matrix that outlives the view.
inline MatrixView<double> view_of(SEXP matrix) {
  return {REAL(matrix), static_cast<std::size_t>(Rf_nrows(matrix)),
          static_cast<std::size_t>(Rf_ncols(matrix))};
}

template <class Index = int>
std::vector<Index> from_zero(const Rcpp::IntegerVector& from_one) {
  std::vector<Index> indices(from_one.begin(), from_one.end());
  for (Index& index : indices) --index;
  return indices;
}

template <class Index = int>
std::vector<std::vector<Index>> each_from_zero(const Rcpp::List& lists) {
  std::vector<std::vector<Index>> out;
  for (SEXP indices : lists) out.push_back(from_zero<Index>(indices));
  return out;
}

// `values` is a double matrix or a dgCMatrix.
inline Expression expression_of(SEXP values) {
  if (Rf_isMatrix(values) == TRUE) {
    const MatrixView<double> view = view_of(values);
    return {view.rows, view.cols, view.data};
  }
  const auto slot = [values](const char* name) { return R_do_slot(values, Rf_install(name)); };
  const int* const dim = INTEGER(slot("Dim"));
  return {static_cast<std::size_t>(dim[0]), static_cast<std::size_t>(dim[1]), REAL(slot("x")),
          INTEGER(slot("i")), INTEGER(slot("p"))};
}

// From the result of gene_scores() or pick_scores().
inline Expression scores_of(const Rcpp::List& scores) {
  Expression expression = expression_of(scores["values"]);
  expression.zeros = view_of(scores["zeros"]);
  expression.batches = INTEGER(scores["batch"]);
  if (scores.containsElementNamed("picks")) {
    expression.picks = INTEGER(scores["picks"]);
    expression.n_genes = Rf_xlength(scores["picks"]);
  }
  return expression;
}

// R collects its garbage each time that its heap grows by a fifth. Asking once for all that is to
// come, which touches no memory, spares most of those collections.
inline void expect_allocations(std::size_t bytes) {
  const Rcpp::RawVector room = Rcpp::no_init(static_cast<R_xlen_t>(bytes));
}

// A numeric, integer or logical vector that is about to be filled.
template <class Vector>
Vector unset_vector(R_xlen_t size) {
  Vector vector = Rcpp::no_init(size);
  prefer_huge_pages(vector.begin(), size);
  return vector;
}

// An R vector of get(row) for each row.
template <class Vector, class Rows, class Get>
Vector column_of(const Rows& rows, Get get) {
  Vector column = Rcpp::no_init(static_cast<R_xlen_t>(rows.size()));
  std::transform(rows.begin(), rows.end(), column.begin(), get);
  return column;
}

}  // namespace copulanet
