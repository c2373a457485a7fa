// Finds the factors of some genes, and measures them on all.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "core/math/column_source.h"
#include "core/prepare/factor_model.h"

namespace copulanet {

// The limit that independent genes set to the largest eigenvalue of their correlations.
double noise_edge(double n_genes, double df);

// `count` factors, or else as many as stand above noise, up to `most`. `df` is the number of free
// samples. The factors are turned so that each gene follows few of them.
FactorModel fit_factors(const Correlations& correlations, double df,
                        std::optional<Eigen::Index> count, Eigen::Index most);

struct MeasuredFactors {
  FactorModel model;
  Eigen::MatrixXf sums;  // samples x factors: the scores times the model's evidence()
};

// The factors as all `genes` measure them. Their columns have length 1 or 0, and the first ones are
// those of `model`.
MeasuredFactors measure_factors(const ColumnSource& genes, const FactorModel& model,
                                const ForEach& for_each);

}  // namespace copulanet
