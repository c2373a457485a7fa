#include "core/evidence/dependence/prune.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/evidence/dependence/dependence.h"
#include "core/math/arrays.h"
#include "core/math/crossprod.h"
#include "core/math/normal.h"

namespace copulanet::cdd {

namespace {

// Neighbours are weighed this many at a time, so that a hub costs time linear in their number.
constexpr std::size_t kChunk = 32;

// The correlations of the features of some genes, each pair over the samples that both have. Only
// those with the few genes that are asked for are computed.
class Correlations {
 public:
  Correlations(const FeatureTable& table, std::vector<const ScoredGene*> members)
      : features_(table.first(members.size())),
        members_(std::move(members)),
        packed_(features_),
        columns_(members_.size()) {
    for (std::size_t j = 0; j < size(); ++j) {
      variances_.push_back(dot(features_.column(j), features_.column(j), features_.rows));
    }
  }

  std::size_t size() const { return features_.cols; }
  const std::vector<double>& variances() const { return variances_; }

  // A column for each feature of the gene in `slot`.
  const std::vector<double>& with(std::size_t slot) {
    std::vector<double>& columns = columns_[slot];
    if (!columns.empty()) return columns;
    std::vector<float> products(size() * kFeatures);
    packed_.crossprod(features_.columns(slot * kFeatures, kFeatures),
                      {products.data(), size(), kFeatures});
    columns.assign(products.begin(), products.end());
    for (std::size_t other = 0; other < members_.size(); ++other) {
      const double scale = overlap_scale(*members_[slot], *members_[other]);
      for (std::size_t k = 0; k < kFeatures * kFeatures; ++k) {
        columns[k / kFeatures * size() + other * kFeatures + k % kFeatures] *= scale;
      }
    }
    return columns;
  }

 private:
  MatrixView<const float> features_;
  std::vector<const ScoredGene*> members_;
  PackedColumns<float> packed_;
  std::vector<double> variances_;
  std::vector<std::vector<double>> columns_;
};

// What is left of them given some of the genes, by a Cholesky factor that grows a column at a time.
class PartialCovariance {
 public:
  explicit PartialCovariance(Correlations& marginal)
      : marginal_(marginal), with_centre_(marginal.with(0)), variances_(marginal.variances()) {}

  void sweep(std::size_t slot) {
    const std::size_t size = marginal_.size();
    for (std::size_t k = slot * kFeatures; k < (slot + 1) * kFeatures; ++k) {
      if (variances_[k] < kLeastVariance) continue;
      std::vector<double> column(size);
      const double scale = 1 / std::sqrt(variances_[k]);
      add_scaled(column.data(), scale, &marginal_.with(slot)[k % kFeatures * size], size);
      for (const auto& earlier : factor_)
        add_scaled(column.data(), -scale * earlier[k], earlier.data(), size);
      for (std::size_t j = 0; j < size; ++j) variances_[j] -= column[j] * column[j];
      for (std::size_t i = 0; i < kFeatures; ++i)
        add_scaled(&with_centre_[i * size], -column[i], column.data(), size);
      factor_.push_back(std::move(column));
    }
  }

  // Of feature `i` of the first gene with column `j`.
  double correlation(std::size_t i, std::size_t j) const {
    if (std::min(variances_[i], variances_[j]) < kLeastVariance) return 0;
    return with_centre_[i * marginal_.size() + j] / std::sqrt(variances_[i] * variances_[j]);
  }

  std::size_t n_swept() const { return factor_.size(); }

 private:
  Correlations& marginal_;
  std::vector<double> with_centre_;
  std::vector<double> variances_;
  std::vector<std::vector<double>> factor_;
};

// Slot 0 of the table holds the centre; then come the neighbours taken, and those being weighed.
class Pruner {
 public:
  Pruner(const std::vector<ScoredGene>& genes, const Samples& samples, std::uint32_t centre,
         const std::vector<Neighbour>& neighbours, double fdr)
      : genes_(genes),
        centre_(genes[centre]),
        neighbours_(neighbours),
        nuisance_rank_(samples.rank()),
        fdr_(fdr),
        max_given_(std::clamp<std::size_t>(centre_.n_observed() / kSamplesPerGiven, 1, kMaxGiven)),
        table_(samples, 1 + std::min(neighbours.size(), kMaxGiven + kChunk)),
        results_(neighbours.size()) {
    table_.set(0, centre_);
  }

  std::vector<Explanation> run() {
    for (std::size_t first = 0; first < neighbours_.size(); first += kChunk) {
      const std::size_t last = std::min(first + kChunk, neighbours_.size());
      Correlations marginal = load(first, last);
      select_forward(marginal);
      if (last == neighbours_.size()) test_given(marginal);
    }
    return std::move(results_);
  }

 private:
  Correlations load(std::size_t first, std::size_t last) {
    in_slot_.assign(1, 0);
    in_slot_.insert(in_slot_.end(), given_.begin(), given_.end());
    for (std::size_t i = first; i < last; ++i) in_slot_.push_back(i);
    std::vector<const ScoredGene*> members{&centre_};
    for (std::size_t slot = 1; slot < in_slot_.size(); ++slot) {
      members.push_back(&genes_[neighbours_[in_slot_[slot]].gene]);
      table_.set(slot, *members.back());
    }
    return {table_, std::move(members)};
  }

  std::size_t slot_of(std::size_t neighbour) const {
    return std::find(in_slot_.begin() + 1, in_slot_.end(), neighbour) - in_slot_.begin();
  }

  // A dependence that changes sign is explained.
  double deviate(const PartialCovariance& covariance, std::size_t slot) const {
    const Neighbour& neighbour = neighbours_[in_slot_[slot]];
    const double r =
        covariance.correlation(neighbour.centre_feature, slot * kFeatures + neighbour.own_feature);
    const double left = r / neighbour.correlation - kLeftOver;
    if (left <= 0) return 0;
    const double df = static_cast<double>(centre_.overlap(genes_[neighbour.gene])) -
                      static_cast<double>(nuisance_rank_ + covariance.n_swept() + 1);
    return squared_deviate(left * neighbour.correlation, df) / neighbour.inflation;
  }

  // Sweeps out the gene in slot `by`, and tests those in `slots` again.
  void condition(PartialCovariance& covariance, std::size_t by,
                 const std::vector<std::size_t>& slots) {
    std::vector<double> before;
    before.reserve(slots.size());
    for (const std::size_t slot : slots) before.push_back(deviate(covariance, slot));
    covariance.sweep(by);
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const double after = deviate(covariance, slots[i]);
      Explanation& result = results_[in_slot_[slots[i]]];
      result.p_value = std::max(result.p_value, 2 * normal_upper_tail(std::sqrt(after)));
      if (result.by >= 0 && before[i] - after <= result.largest_drop) continue;
      result.largest_drop = before[i] - after;
      result.by = static_cast<std::int32_t>(neighbours_[in_slot_[by]].gene);
    }
  }

  void select_forward(Correlations& marginal) {
    PartialCovariance covariance(marginal);
    std::vector<std::size_t> open;
    for (std::size_t slot = 1 + given_.size(); slot < in_slot_.size(); ++slot) open.push_back(slot);
    const auto explained = [&](std::size_t slot) {
      return results_[in_slot_[slot]].p_value > fdr_;
    };
    const auto take = [&](std::size_t slot) {
      condition(covariance, slot, open);
      open.erase(std::remove_if(open.begin(), open.end(), explained), open.end());
    };
    for (std::size_t slot = 1; slot <= given_.size() && !open.empty(); ++slot) take(slot);
    const auto weaker = [&](std::size_t a, std::size_t b) {
      return deviate(covariance, a) < deviate(covariance, b);
    };
    while (given_.size() < max_given_ && !open.empty()) {
      const auto best =
          given_.empty() ? open.begin() : std::max_element(open.begin(), open.end(), weaker);
      const std::size_t slot = *best;
      open.erase(best);
      given_.push_back(in_slot_[slot]);
      take(slot);
    }
  }

  // The latest go first: a neighbour that is explained no longer counts against the others. The
  // strongest is never tested.
  void test_given(Correlations& marginal) {
    for (auto tested = given_.rbegin(); tested + 1 < given_.rend(); ++tested) {
      PartialCovariance covariance(marginal);
      for (const std::size_t other : given_) {
        if (other == *tested || results_[other].p_value > fdr_) continue;
        condition(covariance, slot_of(other), {slot_of(*tested)});
      }
    }
  }

  const std::vector<ScoredGene>& genes_;
  const ScoredGene& centre_;
  const std::vector<Neighbour>& neighbours_;
  std::size_t nuisance_rank_;
  double fdr_;
  std::size_t max_given_;
  FeatureTable table_;
  std::vector<Explanation> results_;
  std::vector<std::size_t> given_;    // neighbours
  std::vector<std::size_t> in_slot_;  // the neighbour in each slot but the first
};

}  // namespace

std::vector<Explanation> explain_neighbours(const std::vector<ScoredGene>& genes,
                                            const Samples& samples, std::uint32_t centre,
                                            const std::vector<Neighbour>& neighbours, double fdr) {
  return Pruner(genes, samples, centre, neighbours, fdr).run();
}

}  // namespace copulanet::cdd
