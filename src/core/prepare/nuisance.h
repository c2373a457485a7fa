// What every engine projects out of a gene: an intercept for each group of rows, and some terms.
#pragma once

#include <cstddef>
#include <vector>

#include "core/math/matrix_view.h"

namespace copulanet {

// Consecutive rows.
struct Run {
  std::size_t first;
  std::size_t count;
};

// T is float or double. The intercepts cost one pass over the rows, however many there are.
template <class T>
class Nuisance {
 public:
  // `groups` label the rows from 1. They and `terms` must outlive this. `scale` is the root of each
  // row's weight; 0 leaves the row out.
  Nuisance(const int* groups, MatrixView<const double> terms, const T* scale);

  Nuisance with_scale(const T* scale) const { return {groups_, terms_, scale}; }

  // Replaces `column`, whose rows are already scaled, by its least-squares residual.
  void remove(T* column) const;

  // How many degrees of freedom that takes.
  std::size_t rank() const { return runs_.size() + basis_.size(); }

  // An orthonormal basis: the intercepts, which share one vector as their rows do not overlap, and
  // then what the terms add.
  const std::vector<std::vector<Run>>& intercept_rows() const { return runs_; }
  const std::vector<T>& intercepts() const { return intercepts_; }
  const std::vector<std::vector<T>>& basis() const { return basis_; }

 private:
  const int* groups_;
  MatrixView<const double> terms_;
  std::vector<std::vector<Run>> runs_;
  std::vector<T> intercepts_;
  std::vector<std::vector<T>> basis_;
};

}  // namespace copulanet
