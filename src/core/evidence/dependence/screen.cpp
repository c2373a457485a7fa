#include "core/evidence/dependence/screen.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/math/crossprod.h"
#include "core/tasks.h"

namespace copulanet::cdd {

namespace {

// As many as one pass over the packed targets takes.
constexpr std::size_t kRegulatorChunk = 24;

Indices regulators_of(const Candidates& candidates, std::size_t first, std::size_t count) {
  if (candidates.partners.empty()) {
    Indices all(candidates.n_regulators);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::set<std::uint32_t> all;
  for (std::size_t t = first; t < first + count; ++t)
    all.insert(candidates.partners[t].begin(), candidates.partners[t].end());
  return {all.begin(), all.end()};
}

// For each regulator; 0 for one that is no candidate of target `t`.
Eigen::VectorXf weights_of(const Candidates& candidates, std::size_t t) {
  const Eigen::VectorXd all = candidates.targets[t].weights(candidates.n_regulators);
  if (candidates.partners.empty()) return all.cast<float>();
  Eigen::VectorXf listed = Eigen::VectorXf::Zero(all.size());
  for (const std::uint32_t gene : candidates.partners[t])
    listed[gene] = static_cast<float>(all[gene]);
  return listed;
}

}  // namespace

std::vector<std::vector<Dependence>> screen_targets(const Candidates& candidates, std::size_t first,
                                                    std::size_t count) {
  const auto& genes = candidates.genes;
  const Target* const targets = &candidates.targets[first];
  const Indices regulators = regulators_of(candidates, first, count);
  FeatureTable target_table(candidates.samples, count);
  std::vector<Eigen::VectorXf> weights;
  for (std::size_t t = 0; t < count; ++t) {
    target_table.set(t, genes[targets[t].gene].scores);
    weights.push_back(weights_of(candidates, first + t));
  }
  const PackedColumns<float> packed(target_table.first(count));
  FeatureTable table(candidates.samples, std::min(kRegulatorChunk, regulators.size()));
  const std::size_t height = count * kFeatures;
  std::vector<float> products(height * kRegulatorChunk * kFeatures);
  std::vector<std::vector<Dependence>> out(count);
  for_each_block(
      regulators.size(), kRegulatorChunk, in_sequence, [&](std::size_t at, std::size_t n) {
        for (std::size_t r = 0; r < n; ++r) table.set(r, genes[regulators[at + r]].scores);
        packed.crossprod(table.first(n), {products.data(), height, n * kFeatures});
        for (std::size_t k = 0; k < count * n; ++k) {
          const std::size_t t = k / n;
          const std::size_t r = k % n;
          const auto from = static_cast<int>(regulators[at + r]);
          if (weights[t][from] == 0) continue;
          Dependence& pair = out[t].emplace_back(test_dependence(
              {genes[targets[t].gene], target_table, t}, {genes[from], table, r},
              {products.data() + (r * height + t) * kFeatures, kFeatures, kFeatures, height},
              candidates.samples, std::max(candidates.fdr, kExactBelow)));
          pair.from = from;
          pair.weight = weights[t][from];
        }
      });
  return out;
}

}  // namespace copulanet::cdd
