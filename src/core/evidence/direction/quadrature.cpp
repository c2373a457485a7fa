#include "core/evidence/direction/quadrature.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

namespace copulanet::cdd {

Quadrature::Quadrature(const Margin& predictor, std::vector<double> totals, std::size_t max_degree)
    : predictor_(predictor),
      n_(predictor.level_ends.back()),
      exact_{predictor.n_levels(), {}, predictor.weight, std::move(totals)},
      centres_{0.5},
      norms_{1},
      current_(predictor.u.size(), 1),
      previous_(predictor.u.size()) {
  const std::size_t room = current_.size();
  moments_.push_back(dot(exact_.total.data(), current_.data(), room));
  exact_.basis.reserve(room * (max_degree + 1));
  exact_.basis.assign(current_.begin(), current_.end());
  exact_.basis.insert(exact_.basis.end(), predictor.u.begin(), predictor.u.end());
  for (std::size_t degree = 1; degree <= max_degree && add_polynomial(); ++degree) {
    if (degree == 1) continue;
    exact_.basis.resize(room * (degree + 1));
    add_scaled(exact_.basis.data() + room * degree, 1 / norms_.back(), current_.data(), room);
  }
}

// Stieltjes' procedure. A vanishing norm means that the polynomials so far span every function of
// the observed u.
bool Quadrature::add_polynomial() {
  const std::size_t count = norms_.size();
  if (count >= exact_.count || current_.empty()) return false;
  const double norm = norms_.back();
  const PolynomialSums sums = advance_polynomial(
      {predictor_.u.data(), exact_.weight.data(), exact_.total.data(), current_.size()},
      {centres_.back(), 1 / norm, count > 1 ? norm / norms_[count - 2] : 0}, current_.data(),
      previous_.data());
  current_.swap(previous_);
  const double next_norm = std::sqrt(sums.square / n_);
  if (next_norm < 1e-7) {
    current_.clear();
    return false;
  }
  norms_.push_back(next_norm);
  centres_.push_back(sums.moment / sums.square);
  moments_.push_back(sums.total / next_norm);
  return true;
}

// Golub and Welsch: the nodes are the eigenvalues of the recurrence's matrix.
Nodes Quadrature::gauss(std::size_t count) {
  while (norms_.size() < count && add_polynomial()) {
  }
  count = std::min(count, norms_.size());
  using Values = Eigen::Map<const Eigen::VectorXd>;
  const auto size = static_cast<Eigen::Index>(count);
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Values(centres_.data(), size), Values(norms_.data() + 1, size - 1));
  const std::size_t room = padded(count);
  Nodes nodes{count, std::vector<double>(room * n_columns()), std::vector<double>(room),
              std::vector<double>(room)};
  for (std::size_t k = 0; k < count; ++k) {
    const double* const vector = solver.eigenvectors().data() + k * count;
    const double u = solver.eigenvalues().data()[k];
    nodes.weight[k] = n_ * vector[0] * vector[0];
    nodes.total[k] = vector[0] * dot(vector, moments_.data(), count);
    nodes.basis[k] = 1;
    nodes.basis[room + k] = u;
    double previous = 0;
    double current = 1;
    for (std::size_t j = 1; j < n_columns() && j < count; ++j) {
      const double next = ((u - centres_[j - 1]) * current - norms_[j - 1] * previous) / norms_[j];
      previous = std::exchange(current, next);
      if (j > 1) nodes.basis[j * room + k] = next;
    }
  }
  return nodes;
}

std::vector<double> Quadrature::least_squares() const {
  std::vector<double> coefficients(n_columns());
  for (std::size_t j = 0; j < std::min(n_columns(), moments_.size()); ++j) {
    coefficients[j] = moments_[j] / n_;
  }
  if (norms_.size() > 1) coefficients[1] /= norms_[1];
  coefficients[0] -= coefficients[1] * centres_[0];
  return coefficients;
}

double Quadrature::explained() const {
  return dot(moments_.data(), moments_.data(), std::min(n_columns(), moments_.size())) / n_;
}

}  // namespace copulanet::cdd
