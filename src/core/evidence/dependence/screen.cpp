#include "core/evidence/dependence/screen.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace copulanet::cdd {

namespace {

// A tile has at most this many targets and regulators: enough that writing their features costs
// little beside multiplying them, and few enough that the products take about 100 MB.
constexpr std::size_t kTileTargets = 1728;
constexpr std::size_t kTileRegulators = 2048;

// The targets of one task of the products.
constexpr std::size_t kTargetBlock = 96;

// The share of a tile's time that its first pass takes, for the progress bar.
constexpr double kFirstPassShare = 0.85;

struct OpenPair {
  std::uint32_t regulator;  // within the tile
  float weight;
  bool wanted;
  TermSet promising;
  TermProducts products;
};

// The pairs of a target that may be kept, and the sums of their promising terms in the same order.
struct OpenPairs {
  std::vector<OpenPair> pairs;
  std::vector<TermSums> sums;
};

// Some targets against some regulators. A first pass over the samples gives each pair's products,
// and a second what the exact test needs of the few terms that are promising.
class Tile {
 public:
  // `regulators` increase.
  Tile(const Candidates& candidates, std::size_t first, std::size_t count, Indices regulators,
       const ForEach& for_each)
      : candidates_(candidates),
        test_(candidates.samples, std::max(candidates.fdr, kExactBelow)),
        for_each_(for_each),
        first_(first),
        regulators_(std::move(regulators)),
        open_(count),
        slabs_(feature_slabs(candidates.samples.n, members())) {}

  void run(const Progress& progress, std::vector<std::vector<Dependence>>& out) {
    const Progress first_pass = part_of(progress, 0, kFirstPassShare);
    candidates_.partners.empty() ? multiply_all(first_pass) : multiply_listed(first_pass);
    slabs_.pass(open_.size(), for_each_, part_of(progress, kFirstPassShare, 1),
                [&](std::size_t t, std::size_t chunk) { add_sums(t, chunk); });
    for_each_(open_.size(), [&](std::size_t t) { test_pairs(t, out[first_ + t]); });
  }

 private:
  const TestedGene& target(std::size_t t) const {
    return candidates_.genes[candidates_.targets[first_ + t].gene];
  }
  const TestedGene& regulator(std::size_t r) const { return candidates_.genes[regulators_[r]]; }

  std::vector<const ScoredGene*> members() const {
    std::vector<const ScoredGene*> genes;
    for (std::size_t t = 0; t < open_.size(); ++t) genes.push_back(&target(t).scores);
    for (std::size_t r = 0; r < regulators_.size(); ++r) genes.push_back(&regulator(r).scores);
    return genes;
  }

  bool is_tested_here(std::size_t t, std::size_t r) const {
    const auto to = static_cast<std::uint32_t>(candidates_.targets[first_ + t].gene);
    const std::uint32_t from = regulators_[r];
    return from < to || (from > to && !(candidates_.mirrored[from] && candidates_.mirrored[to]));
  }

  // Those of the regulators `among` that are candidates of target `t`, without their products.
  std::vector<OpenPair> pairs_of(std::size_t t, const Indices& among) const {
    const Eigen::VectorXd weights =
        candidates_.targets[first_ + t].weights(candidates_.n_regulators);
    Indices wanted = candidates_.wanted.empty() ? Indices{} : candidates_.wanted[first_ + t];
    std::sort(wanted.begin(), wanted.end());
    auto next_wanted = wanted.begin();
    std::vector<OpenPair> pairs;
    pairs.reserve(among.size());
    for (const std::uint32_t r : among) {
      const std::uint32_t from = regulators_[r];
      while (next_wanted != wanted.end() && *next_wanted < from) ++next_wanted;
      const bool is_wanted =
          candidates_.wanted.empty() || (next_wanted != wanted.end() && *next_wanted == from);
      if (is_tested_here(t, r) && weights[from] > 0)
        pairs.push_back({r, static_cast<float>(weights[from]), is_wanted, 0, {}});
    }
    return pairs;
  }

  // Keeps open the pairs whose tests may be kept.
  void shortlist(std::size_t t, std::vector<OpenPair> pairs) {
    std::size_t n_terms = 0;
    for (OpenPair& pair : pairs) {
      pair.promising = test_.promising_terms(target(t), regulator(pair.regulator), pair.products);
      for (std::size_t k = 0; k < kTerms.size(); ++k) n_terms += pair.promising >> k & 1U;
    }
    const auto hopeless = [&](const OpenPair& pair) {
      return !pair.wanted && pair.promising == 0 &&
             candidates_.keep_below * pair.weight <= test_.exact_below();
    };
    pairs.erase(std::remove_if(pairs.begin(), pairs.end(), hopeless), pairs.end());
    open_[t] = {{pairs.begin(), pairs.end()}, std::vector<TermSums>(n_terms)};
  }

  // How many of the first regulators include all that these targets are tested against.
  std::size_t n_needed(std::size_t first, std::size_t count) const {
    std::size_t needed = 0;
    for (std::size_t t = first; t < first + count; ++t) {
      std::size_t r = regulators_.size();
      while (r > needed && !is_tested_here(t, r - 1)) --r;
      needed = r;
    }
    return needed;
  }

  void multiply_all(const Progress& progress) {
    const std::size_t n = open_.size();
    // For each block of targets and each term, targets x regulators.
    std::vector<Eigen::MatrixXf> products((n + kTargetBlock - 1) / kTargetBlock * kTerms.size());
    slabs_.pass(products.size(), for_each_, progress, [&](std::size_t task, std::size_t chunk) {
      const std::size_t first = task / kTerms.size() * kTargetBlock;
      const std::size_t count = std::min(kTargetBlock, n - first);
      const Term& term = kTerms[task % kTerms.size()];
      Eigen::MatrixXf& own = products[task];
      if (chunk == 0)
        own.setZero(static_cast<Eigen::Index>(count),
                    static_cast<Eigen::Index>(n_needed(first, count)));
      add_products(slabs_.across(chunk, term.a, first, count),
                   slabs_.across(chunk, term.b, n, own.cols()), view_into(own));
    });
    Indices all(regulators_.size());
    std::iota(all.begin(), all.end(), 0);
    for_each_column(static_cast<Eigen::Index>(n), for_each_, [&](std::size_t t) {
      const Eigen::MatrixXf* const block = &products[t / kTargetBlock * kTerms.size()];
      std::vector<OpenPair> pairs = pairs_of(t, all);
      for (OpenPair& pair : pairs) {
        for (std::size_t k = 0; k < kTerms.size(); ++k)
          pair.products[k] = view_into(block[k]).column(pair.regulator)[t % kTargetBlock];
      }
      shortlist(t, std::move(pairs));
    });
  }

  void multiply_listed(const Progress& progress) {
    const std::size_t n = open_.size();
    std::vector<std::vector<OpenPair>> pairs(n);
    for (std::size_t t = 0; t < n; ++t) {
      Indices among = candidates_.partners[first_ + t];
      for (std::uint32_t& r : among)
        r = std::lower_bound(regulators_.begin(), regulators_.end(), r) - regulators_.begin();
      std::sort(among.begin(), among.end());
      pairs[t] = pairs_of(t, among);
    }
    slabs_.pass(n, for_each_, progress, [&](std::size_t t, std::size_t chunk) {
      for (OpenPair& pair : pairs[t]) {
        for (std::size_t k = 0; k < kTerms.size(); ++k) {
          add_products(slabs_.across(chunk, kTerms[k].a, t, 1),
                       slabs_.across(chunk, kTerms[k].b, n + pair.regulator, 1),
                       {&pair.products[k], 1, 1});
        }
      }
    });
    for_each_(n, [&](std::size_t t) { shortlist(t, std::move(pairs[t])); });
  }

  void add_sums(std::size_t t, std::size_t chunk) {
    const MatrixView<const float> own = slabs_.item(chunk, t);
    TermSums* sums = open_[t].sums.data();
    for (const OpenPair& pair : open_[t].pairs) {
      for (std::size_t k = 0; pair.promising >> k != 0; ++k) {
        if ((pair.promising >> k & 1U) == 0) continue;
        const MatrixView<const float> other = slabs_.item(chunk, open_.size() + pair.regulator);
        test_.add_chunk({target(t).scores, own.column(kTerms[k].a)},
                        {regulator(pair.regulator).scores, other.column(kTerms[k].b)}, chunk,
                        *sums++);
      }
    }
  }

  void test_pairs(std::size_t t, std::vector<Dependence>& out) {
    const OpenPairs open = std::move(open_[t]);
    const TermSums* sums = open.sums.data();
    out.reserve(out.size() + open.pairs.size());
    for (const OpenPair& pair : open.pairs) {
      std::array<const TermSums*, kTerms.size()> by_term{};
      for (std::size_t k = 0; k < kTerms.size(); ++k) {
        if ((pair.promising >> k & 1U) != 0) by_term[k] = sums++;
      }
      Dependence test = test_(target(t), regulator(pair.regulator), pair.products, by_term);
      test.from = static_cast<int>(regulators_[pair.regulator]);
      test.weight = pair.weight;
      test.wanted = pair.wanted;
      if (pair.wanted || test.p_value <= candidates_.keep_below * pair.weight) out.push_back(test);
    }
    out.shrink_to_fit();
  }

  const Candidates& candidates_;
  DependenceTest test_;
  const ForEach& for_each_;
  std::size_t first_;
  Indices regulators_;
  std::vector<OpenPairs> open_;  // for each target
  Slabs slabs_;                  // the targets, then the regulators
};

// The size of the fewest equal parts of `n` that are at most `most`.
std::size_t even_size(std::size_t n, std::size_t most) {
  const std::size_t parts = std::max<std::size_t>(1, (n + most - 1) / most);
  return std::max<std::size_t>(1, (n + parts - 1) / parts);
}

// The regulators of each tile of `count` targets, from the `first`.
std::vector<Indices> regulator_sets(const Candidates& candidates, std::size_t first,
                                    std::size_t count) {
  std::vector<Indices> sets;
  if (candidates.partners.empty()) {
    const auto n = static_cast<std::size_t>(candidates.n_regulators);
    for_each_block(n, even_size(n, kTileRegulators), in_sequence,
                   [&](std::size_t r, std::size_t size) {
                     Indices& set = sets.emplace_back(size);
                     std::iota(set.begin(), set.end(), r);
                   });
    return sets;
  }
  Indices& all = sets.emplace_back();
  for (std::size_t t = first; t < first + count; ++t)
    all.insert(all.end(), candidates.partners[t].begin(), candidates.partners[t].end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return sets;
}

}  // namespace

std::vector<std::vector<Dependence>> screen(const Candidates& candidates, const ForEach& for_each,
                                            const Progress& progress) {
  const std::size_t n = candidates.targets.size();
  std::vector<std::vector<Dependence>> out(n);
  double done = 0;
  for_each_block(
      n, even_size(n, kTileTargets), in_sequence, [&](std::size_t first, std::size_t count) {
        std::vector<Indices> sets = regulator_sets(candidates, first, count);
        const double share = static_cast<double>(count) / static_cast<double>(n * sets.size());
        for (Indices& regulators : sets) {
          Tile(candidates, first, count, std::move(regulators), for_each)
              .run(part_of(progress, done, done + share), out);
          done += share;
        }
      });
  return out;
}

}  // namespace copulanet::cdd
