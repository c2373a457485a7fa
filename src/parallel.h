// The one parallel loop.
#pragma once

#include <Rcpp.h>

#include <cstddef>
#include <functional>

#include "core/tasks.h"

namespace copulanet {

// Runs task(0) .. task(n_tasks - 1) on `threads` threads, while the calling thread watches for an
// interrupt and hands the share done to the R function `progress` (NULL for none). A task writes
// only its own slot and never touches R. An exception ends the loop, and is thrown on.
void run_tasks(std::size_t n_tasks, int threads, SEXP progress,
               const std::function<void(std::size_t)>& task);

// The result of `run()`, from a worker, so that the calling thread sees an interrupt.
template <class Run>
auto interruptibly(Run run) {
  decltype(run()) result;
  run_tasks(1, 1, R_NilValue, [&](std::size_t) { result = run(); });
  return result;
}

inline ForEach on_threads(int threads, SEXP progress) {
  return [=](std::size_t n, const auto& task) { run_tasks(n, threads, progress, task); };
}

// For a few passes over `n_values`. A short one ends before a thread would wake, or Ctrl-C matter.
inline ForEach for_values(double n_values, int threads) {
  constexpr double kFewValues = 65536;
  return n_values <= kFewValues ? in_sequence : on_threads(threads, R_NilValue);
}

}  // namespace copulanet
