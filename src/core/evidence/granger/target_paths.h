// What every Granger task is given, and the paper's regression: each target on the lags of the
// regulators, every lag penalised.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/decide/shortlist.h"
#include "core/evidence/granger/frame.h"
#include "core/regression/path.h"

namespace copulanet {

// The regulators are the first genes of the frame, so a regulator's number is its gene's.
struct Problem {
  Frame frame;
  int n_regulators;
  std::vector<Target> targets;
  double n_all_targets;  // over all shards, so that each of them takes the same route
};

enum class Rule : std::uint8_t { kFdr, kEbic, kBic, kAic, kCv };

// How a target's regulators are chosen. The last three rules take a step of its path.
struct Selection {
  Rule rule;
  bool conditional;  // otherwise each pair alone
  std::vector<double> alphas;
  double step_ratio;
  int n_steps;
  std::vector<std::vector<int>> folds;  // the rows that each holds out

  bool on_paths() const { return rule >= Rule::kBic; }
};

// Targets in a task, whose paths may each hold `n_working` terms. Results do not depend on it.
std::size_t block_size(const Problem& problem, double n_working, int threads);

// 0 .. n - 1.
std::vector<int> first_numbers(std::size_t n);

// The target's prior, scaled to mean 1 over its candidates, for a design of `n_genes` genes. Its
// own lags weigh `own_weight`.
std::vector<TermWeight> term_weights(const Problem& problem, const Target& target, int n_genes,
                                     float own_weight);

struct TargetPath {
  Path path;  // its terms are (lag - 1) * n_genes + gene, over all genes of the frame
  int n_rows = 0;
  std::vector<double> held_out_error;  // for each step, as a share of the target's sum of squares
};

// `reported` is the loop whose progress the user sees.
struct Threads {
  int count = 1;
  ForEach quiet = in_sequence;
  ForEach reported = in_sequence;
};

class TargetPaths {
 public:
  // `held_out` are rows to predict instead of fitting. With `add_own_past`, a target that is no
  // regulator gets its own lags too.
  TargetPaths(const Problem& problem, std::vector<int> held_out, bool add_own_past,
              const Threads& threads);

  // Hands the path of each of `targets` to `use`, on any thread. `n_steps` has an entry for every
  // target of the problem.
  void fit(const std::vector<int>& targets, const std::vector<int>& n_steps,
           const PathOptions& options, const std::function<void(int, TargetPath)>& use) const;

 private:
  struct Model {
    Model(Frame rows, std::vector<int> columns, const ForEach& for_each);

    Frame frame;
    std::vector<int> genes;
    Design design;
  };

  TargetPath finish(const Model& model, Path path, int gene) const;
  std::vector<double> held_out_error(const Model& model, const Path& path, int target) const;

  const Problem& problem_;
  std::vector<int> held_out_;
  bool add_own_past_;
  const Threads& threads_;
  Model shared_;
};

}  // namespace copulanet
