// Both directions of one pair of genes.
#pragma once

#include <string>
#include <vector>

#include "core/evidence/direction/pair_ranks.h"
#include "core/evidence/direction/sampler.h"

namespace copulanet::cdd {

struct PairTask {
  const RankedGene& x;
  const RankedGene& y;
  const std::string& x_name;
  const std::string& y_name;
  bool falling;
  double serial;  // the number of samples over the effective number
};

struct Estimate {
  double value;  // the posterior mean, or the maximum-likelihood estimate
  Interval interval;
};

// What the test of direction needs.
struct Asymmetry {
  double delta;  // at the modes of the two fits, free of Monte Carlo error
  double std_error;
  double df;
  double margin;  // that |delta| must exceed; infinite where no direction can be trusted
};

// What does not apply to the method is NaN.
struct PairFit {
  Estimate forward;  // rho2 of x -> y
  Estimate reverse;
  Estimate delta;
  double prob;
  Mixing mixing;
  bool mixed;
  Asymmetry asymmetry;
  Asymmetry detected;  // the same without zeros that may be missed detections
  double error;        // of the likelihood, the larger of the two
};

struct DirectionDetails {
  Draws draws;
  std::vector<double> log_likelihood;  // of each draw
  Parameters mode;
  std::size_t n_coefficients;
  std::size_t n_nodes;
  std::vector<double> predictor;  // u of each sample
  std::vector<double> basis;      // n_coefficients columns, with a row for each level
};

struct PairDetails {
  DirectionDetails forward;
  DirectionDetails reverse;
};

// Threads may share one.
class PairFitter {
 public:
  PairFitter(const Strata& strata, const FitOptions& options)
      : strata_(strata), options_(options), sampler_(options.sampler) {}

  // May throw UnfittablePair. `details` may be null.
  PairFit operator()(const PairTask& task, PairDetails* details) const;

 private:
  const Strata& strata_;
  FitOptions options_;
  Sampler sampler_;
};

}  // namespace copulanet::cdd
