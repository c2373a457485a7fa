// How strongly independent samples tie each target to each regulator, given the other genes.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/math/column_source.h"

namespace copulanet {

// Gene columns have length 1, or less where they are less reliable. Sums run in the order given.
struct RankedGenes {
  ColumnSource scores;     // the normal scores of the regulators and targets
  ColumnSource parabolas;  // a parabola in each regulator's rank, at right angles to its scores
  Positions regulators;
  Positions targets;
};

struct Strengths {
  Eigen::MatrixXf values;  // regulators x targets, from 0 to 1 like a correlation
  // What the other genes leave of each pair's correlation, with that correlation's sign.
  Eigen::MatrixXf direct;
  // For each target, the share of its squared correlations that the other genes leave standing.
  Eigen::ArrayXf direct_share;
};

Strengths edge_strengths(const RankedGenes& genes, const ForEach& for_each,
                         const Progress& progress);

// Scales down a unit column that rests on a few samples, since such genes correlate by chance.
float support_weight(const std::vector<float>& column);

struct KnownEdge {
  Eigen::Index regulator;
  float weight;  // in (0, 1]
};

// Regulators x targets: how far the known edges of the targets that behave like it suggest that a
// regulator acts on a target, from 0 to 1. A target's own `known` edges do not count.
Eigen::MatrixXf resemblance(const ColumnSource& targets,
                            const std::vector<std::vector<KnownEdge>>& known,
                            Eigen::Index n_regulators, const ForEach& for_each);

}  // namespace copulanet
