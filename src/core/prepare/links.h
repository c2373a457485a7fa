// Among few genes, one direct edge bends the factors towards its two genes. That weakens the edge,
// and leaves other genes a false one. So clear pairs get a term of their own.
#pragma once

#include "core/prepare/factor_model.h"

namespace copulanet {

// About the largest squared z that one of the pairs has by chance.
double chance_of_pairs(Eigen::Index n_genes);

// The pairs that stand out given all other genes, as a start.
std::vector<Link> likely_links(const Correlations& correlations, double df);

// Drops the links that the factors can do without, and adds those that they cannot.
FactorModel with_better_links(const Correlations& correlations, double df, FactorModel model);

}  // namespace copulanet
