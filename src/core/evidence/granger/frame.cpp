#include "core/evidence/granger/frame.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace copulanet {

namespace {

// What is left after projecting a constant out of a constant is rounding error.
constexpr double kRoundingError = 1e-20;

Eigen::VectorXd lagged_values(const Frame& frame, int gene, int lag) {
  std::vector<double> buffer;
  const double* values = frame.scores.gene(gene, buffer);
  Eigen::VectorXd lagged(frame.n_rows());
  for (Eigen::Index row = 0; row < lagged.size(); ++row)
    lagged[row] = values[frame.samples[row] - lag];
  if (std::isnan(squared_length(lagged))) lagged = lagged.array().isNaN().select(0, lagged);
  return lagged;
}

Frame rescaled(Frame frame, Eigen::VectorXd scale) {
  frame.scale = std::move(scale);
  frame.nuisance =
      std::make_shared<Nuisance<double>>(frame.nuisance->with_scale(frame.scale.data()));
  return frame;
}

}  // namespace

std::vector<int> Frame::unused_rows() const {
  std::vector<int> rows;
  for (int row = 0; row < n_rows(); ++row) {
    if (scale[row] == 0) rows.push_back(row);
  }
  return rows;
}

Eigen::VectorXd Frame::adjusted(Eigen::VectorXd column) const {
  column.array() *= scale.array();
  const double before = squared_length(column);
  nuisance->remove(column.data());
  if (squared_length(column) <= kRoundingError * before) column.setZero();
  return column;
}

Eigen::VectorXd Frame::column(int gene, int lag) const {
  return adjusted(lagged_values(*this, gene, lag));
}

Eigen::MatrixXd Frame::own_past(int gene) const {
  const bool uneven = step.size() > 0;
  Eigen::MatrixXd past(n_rows(), lags + (uneven ? 1 : 0));
  for (int lag = 1; lag <= lags; ++lag) past.col(lag - 1) = column(gene, lag);
  if (uneven) past.col(lags) = adjusted(lagged_values(*this, gene, 1).cwiseProduct(step));
  return past;
}

Design Frame::design(const std::vector<int>& genes, const ForEach& for_each) const {
  const auto n_genes = static_cast<Eigen::Index>(genes.size());
  const auto source = [&](Eigen::Index term) {
    return column(genes[term % n_genes], static_cast<int>(term / n_genes) + 1);
  };
  return {n_rows(), n_genes * lags, source, for_each};
}

Eigen::VectorXd Frame::series(int gene) const {
  std::vector<double> buffer;
  return Eigen::Map<const Eigen::VectorXd>(scores.gene(gene, buffer), scores.n_samples);
}

std::vector<int> Frame::missing_rows(int gene, int first_lag, int last_lag) const {
  std::vector<int> rows;
  std::vector<double> buffer;
  const double* const all = scores.gene(gene, buffer);
  if (!std::isnan(dot(all, all, scores.n_samples))) return rows;
  for (int row = 0; row < n_rows(); ++row) {
    const double* now = all + samples[row];
    const auto missing = [](double value) { return std::isnan(value); };
    if (scale[row] > 0 && std::any_of(now - last_lag, now - first_lag + 1, missing))
      rows.push_back(row);
  }
  return rows;
}

// Consecutive samples differ from their row's number by the same amount.
std::vector<int> Frame::runs() const {
  std::vector<int> labels = samples;
  int row = 0;
  for (int& label : labels) label -= row++;
  return labels;
}

Frame Frame::without(const std::vector<int>& rows) const {
  if (rows.empty()) return *this;
  Eigen::VectorXd rest = scale;
  for (const int row : rows) rest[row] = 0;
  return rescaled(*this, std::move(rest));
}

Frame Frame::unweighted() const { return rescaled(*this, Eigen::VectorXd::Ones(n_rows())); }

Frame Frame::with_genes(const Eigen::MatrixXd& series) const {
  Frame other = *this;
  other.scores = {scores.n_samples, static_cast<std::size_t>(series.cols()), series.data()};
  return other;
}

OwnModel::OwnModel(const Frame& all_rows, int gene, const Design* lags)
    : frame(all_rows.without(all_rows.missing_rows(gene, 0, all_rows.lags))),
      design(frame.nuisance == all_rows.nuisance ? lags : nullptr),
      past(frame.own_past(gene)),
      basis(orthonormal_basis(past)),
      response(frame.column(gene, 0)),
      residual(residual_of(response, basis)) {
  if (residual.squaredNorm() < kAliased * response.squaredNorm()) residual.setZero();
}

double OwnModel::write_unit_column(int regulator, int lag, Eigen::Ref<Eigen::VectorXd> out) const {
  if (design == nullptr) return normalise(out = frame.column(regulator, lag));
  const Eigen::Index term = (lag - 1) * design->n_terms() / frame.lags + regulator;
  out = design->unit_column(term);
  return design->length(term);
}

Eigen::MatrixXd OwnModel::basis_with(const Eigen::MatrixXd& columns) const {
  if (frame.n_used() == frame.n_rows()) return columns;
  const Nuisance<double>& nuisance = *frame.nuisance;
  Eigen::MatrixXd terms = Eigen::MatrixXd::Zero(frame.n_rows(), nuisance.rank());
  Eigen::Index k = 0;
  for (const std::vector<Run>& runs : nuisance.intercept_rows()) {
    double* const intercept = terms.col(k++).data();
    for (const auto& [first, count] : runs)
      std::copy_n(&nuisance.intercepts()[first], count, intercept + first);
  }
  for (const auto& term : nuisance.basis()) std::copy(term.begin(), term.end(), &terms(0, k++));
  return side_by_side(terms, columns);
}

Eigen::MatrixXd OwnModel::unit_columns(const std::vector<int>& regulators,
                                       Eigen::VectorXd& lengths) const {
  lengths.resize(past.cols() + frame.lags * static_cast<Eigen::Index>(regulators.size()) + 1);
  Eigen::MatrixXd columns(frame.n_rows(), lengths.size());
  Eigen::Index k = 0;
  for (; k < past.cols(); ++k) lengths[k] = normalise(columns.col(k) = past.col(k));
  for (const int regulator : regulators) {
    for (int lag = 1; lag <= frame.lags; ++lag, ++k)
      lengths[k] = write_unit_column(regulator, lag, columns.col(k));
  }
  lengths[k] = normalise(columns.col(k) = response);
  return columns;
}

}  // namespace copulanet
