// What a regression on a sparse design leaves of each gene, group by group.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstddef>
#include <vector>

#include "core/prepare/expression.h"

namespace copulanet {

// The design is larger than the cache, so one pass over it serves several genes.
constexpr int kGenesPerPass = 8;
using GeneLanes = Eigen::Array<double, kGenesPerPass, 1>;
using LaneColumns = Eigen::Array<double, kGenesPerPass, Eigen::Dynamic>;

struct SparseDesign {
  Expression terms;   // sparse, with a column a sample
  const int* groups;  // of each sample, from 1
  int n_groups;
};

struct ResidualMoments {
  LaneColumns squares;  // summed within each group
  GeneLanes cubes;      // summed over all samples
};

// For the genes from `first` on, whose `coefficients` have a column a gene: at most kGenesPerPass.
inline ResidualMoments residual_moments(const Expression& genes, std::size_t first,
                                        MatrixView<const double> coefficients,
                                        const SparseDesign& design) {
  const auto n_terms = static_cast<Eigen::Index>(coefficients.rows);
  LaneColumns slopes = LaneColumns::Zero(kGenesPerPass, n_terms);
  std::array<std::vector<double>, kGenesPerPass> buffers;
  std::array<const double*, kGenesPerPass> values{};
  for (std::size_t lane = 0; lane < kGenesPerPass; ++lane) {
    const bool spare = lane >= coefficients.cols;
    values[lane] = spare ? values[0] : genes.gene(first + lane, buffers[lane]);
    slopes.row(static_cast<Eigen::Index>(lane)) =
        Eigen::Map<const Eigen::ArrayXd>(coefficients.column(spare ? 0 : lane), n_terms);
  }
  ResidualMoments moments{LaneColumns::Zero(kGenesPerPass, design.n_groups), GeneLanes::Zero()};
  const Expression& terms = design.terms;
  for (std::size_t sample = 0; sample < genes.n_samples; ++sample) {
    GeneLanes residual;
    for (int lane = 0; lane < kGenesPerPass; ++lane) residual[lane] = values[lane][sample];
    for (int entry = terms.starts[sample]; entry < terms.starts[sample + 1]; ++entry)
      residual -= terms.values[entry] * slopes.col(terms.rows[entry]);
    moments.squares.col(design.groups[sample] - 1) += residual.square();
    moments.cubes += residual.cube();
  }
  return moments;
}

}  // namespace copulanet
