// What a regression on a sparse design leaves of one gene, group by group.
#pragma once

#include <cstddef>

#include "core/prepare/expression.h"

namespace copulanet {

// `design` is sparse, with a column a sample. Adds each sample's squared residual to the entry of
// `squares` for its group (from 1), and returns the sum of the cubed residuals.
inline double add_residual_moments(const double* gene, const Expression& design,
                                   const double* coefficients, const int* groups, double* squares) {
  double cubes = 0;
  for (std::size_t sample = 0; sample < design.n_genes; ++sample) {
    double residual = gene[sample];
    for (int entry = design.starts[sample]; entry < design.starts[sample + 1]; ++entry)
      residual -= design.values[entry] * coefficients[design.rows[entry]];
    squares[groups[sample] - 1] += residual * residual;
    cubes += residual * residual * residual;
  }
  return cubes;
}

}  // namespace copulanet
