// What every engine takes from R, and the table that it returns.
#pragma once

#include <Rcpp.h>
#include <functional>
#include <type_traits>
#include <vector>

#include "convert.h"
#include "convert_eigen.h"
#include "core/decide/shortlist.h"
#include "parallel.h"

namespace copulanet {

struct Frame;

// From the list that new_frame() makes in R.
Frame frame_of(const Rcpp::List& frame);

// `input$prior$to` counts within `input$targets`.
inline std::vector<Target> targets_of(const Rcpp::List& input) {
  std::vector<Target> targets;
  for (const int gene : from_zero(input["targets"])) targets.push_back({gene, {}});
  const Rcpp::List prior = input["prior"];
  const std::vector<int> from = from_zero(prior["from"]);
  const std::vector<int> to = from_zero(prior["to"]);
  const auto weights = Rcpp::as<std::vector<float>>(prior["weight"]);
  for (std::size_t k = 0; k < from.size(); ++k)
    targets[to[k]].prior.emplace_back(from[k], weights[k]);
  return targets;
}

inline KeepRule keep_rule_of(const Rcpp::List& keep) {
  return {Rcpp::as<std::size_t>(keep["n_best"]), Rcpp::as<double>(keep["p"])};
}

// The rows of each target, one target after another. An engine adds its own columns.
template <class Row>
class EvidenceTable {
 public:
  EvidenceTable(const std::vector<std::vector<Row>>& rows, const std::vector<Target>& targets,
                int threads = 1)
      : rows_(rows), threads_(threads) {
    for (const std::vector<Row>& some : rows)
      starts_.push_back(starts_.back() + static_cast<R_xlen_t>(some.size()));
    constexpr std::size_t kBytesPerRow = 220;  // with the sorted copy that R makes
    expect_allocations(kBytesPerRow * starts_.back());
    add_column<INTSXP>("from", [](std::size_t, const Row& row) { return row.from + 1; });
    add_column<INTSXP>("to", [&](std::size_t k, const Row&) { return targets[k].gene + 1; });
    add("lag", &Row::lag).add("estimate", &Row::estimate).add("std_error", &Row::std_error);
    add("z", &Row::z).add("p_value", &Row::p_value).add("n", &Row::n);
    add("strength", &Row::strength).add("wanted", &Row::wanted);
  }

  template <class Field, class Owner>
  EvidenceTable& add(const char* name, Field Owner::*field) {
    constexpr int kWhole = std::is_same_v<Field, bool> ? LGLSXP : INTSXP;
    add_column<std::is_floating_point_v<Field> ? REALSXP : kWhole>(
        name, [field](std::size_t, const Row& row) { return row.*field; });
    return *this;
  }

  Rcpp::List columns() const {
    run_tasks(rows_.size(), threads_, R_NilValue, [&](std::size_t k) {
      for (const auto& fill : fills_) fill(k);
    });
    return columns_;
  }

  // `by_target` holds more vectors, each with an entry a target.
  Rcpp::List with(const Shortlist& shortlist, const Rcpp::List& by_target) const {
    return Rcpp::List::create(Rcpp::_["edges"] = columns(), Rcpp::_["by_target"] = by_target,
                              Rcpp::_["hub_sums"] = as_r_matrix(shortlist.hub_sums()));
  }

 private:
  // columns() fills the column with value(target, row), all columns of a target at once.
  template <int kType, class Value>
  void add_column(const char* name, Value value) {
    auto column = unset_vector<Rcpp::Vector<kType>>(starts_.back());
    columns_.push_back(column, name);
    fills_.emplace_back([this, value, cells = column.begin()](std::size_t k) {
      auto* cell = cells + starts_[k];
      for (const Row& row : rows_[k]) *cell++ = value(k, row);
    });
  }

  const std::vector<std::vector<Row>>& rows_;
  int threads_;
  std::vector<R_xlen_t> starts_{0};
  std::vector<std::function<void(std::size_t)>> fills_;
  Rcpp::List columns_;
};

}  // namespace copulanet
