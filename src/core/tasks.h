// How the core asks for threads without knowing where they come from, and how a long task stops.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>

namespace copulanet {

// Runs task(0) .. task(n - 1), on as many threads as the caller has.
using ForEach = std::function<void(std::size_t n, const std::function<void(std::size_t)>& task)>;

inline void in_sequence(std::size_t n, const std::function<void(std::size_t)>& task) {
  for (std::size_t index = 0; index < n; ++index) task(index);
}

// Runs run(first, count) over 0 .. n - 1, in blocks of `size`.
inline void for_each_block(std::size_t n, std::size_t size, const ForEach& for_each,
                           const std::function<void(std::size_t, std::size_t)>& run) {
  for_each((n + size - 1) / size,
           [&](std::size_t block) { run(block * size, std::min(size, n - block * size)); });
}

struct Cancelled {};

// Set by the parallel loop, for the thread that runs a task.
inline thread_local const std::atomic<bool>* cancel_flag = nullptr;

inline void throw_if_cancelled() {
  if (cancel_flag != nullptr && cancel_flag->load(std::memory_order_relaxed)) throw Cancelled{};
}

}  // namespace copulanet
