// One effect, estimated in each of several subjects, against a term of a model of the subjects.
#pragma once

#include <Eigen/Core>
#include <cmath>

#include "core/math/crossprod.h"

namespace copulanet {

// A row for each subject.
struct SubjectModel {
  Eigen::MatrixXd others;  // what is adjusted for; may have no column
  Eigen::MatrixXd term;    // what is tested
};

// A subject whose estimate or standard error is not finite, or not positive, is left out.
class SubjectEffects {
 public:
  SubjectEffects(const Eigen::ArrayXd& estimates, const Eigen::ArrayXd& std_errors);

  // The subjects weighted by 1 / (own variance + variance between subjects). The latter is
  // DerSimonian and Laird's moment estimate around a regression on `design`.
  struct Weighted {
    Eigen::VectorXd scale;     // root of each weight
    Eigen::VectorXd response;  // the estimates, scaled
    double between;
    double cochran;  // Cochran's Q, a chi-square on `df` if the subjects share one effect
    double df;
  };
  Weighted weighted(const Eigen::MatrixXd& design) const;

 private:
  Eigen::ArrayXd estimates_, precision_;
};

// `statistic` is F on the term's columns and `df`; NaN if the subjects cannot give it. For a term
// of several columns, `estimate` is the largest coefficient and there is no `std_error`.
struct TermTest {
  double estimate = NAN, std_error = NAN, statistic = NAN, df = NAN;
  double between_sd = NAN, cochran = NAN, cochran_df = NAN;
};

TermTest test_term(const SubjectEffects& effects, const SubjectModel& model);

// The term under many relabellings of the subjects. Threads may share it.
class Relabellings {
 public:
  // `terms` holds the term's first column under every relabelling, then its second, and so on.
  Relabellings(const Eigen::MatrixXd& terms, Eigen::Index n_columns);

  // F under each relabelling, with weights that do not depend on the labels; 0 where there is none.
  Eigen::ArrayXd statistics(const SubjectEffects& effects, const Eigen::MatrixXd& others) const;

 private:
  Eigen::Index n_columns_, n_draws_;
  PackedColumns<double> terms_, squares_;  // squares_: the products of columns j <= i
};

}  // namespace copulanet
