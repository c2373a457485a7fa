#include "parallel.h"

#include <RcppParallel.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>

#include "core/tasks.h"

namespace copulanet {

namespace {

constexpr std::chrono::milliseconds kPollInterval{100};

// Each lane pulls tasks until none is left. The number of lanes caps the threads at work, which
// the tinythread backend would not do by itself.
struct TaskQueue : RcppParallel::Worker {
  TaskQueue(std::size_t n_tasks, const std::function<void(std::size_t)>& task)
      : task(task), n_tasks(n_tasks) {}

  void operator()(std::size_t /*first_lane*/, std::size_t /*last_lane*/) override {
    cancel_flag = &cancelled;
    for (std::size_t index = next++; index < n_tasks && !cancelled; index = next++) {
      try {
        task(index);
      } catch (...) {
        if (!cancelled.exchange(true)) failure = std::current_exception();
      }
      ++done;
    }
    cancel_flag = nullptr;
  }

  const std::function<void(std::size_t)>& task;
  std::size_t n_tasks;
  std::exception_ptr failure;
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> done{0};
  std::atomic<bool> cancelled{false};
};

void drain(TaskQueue& queue, std::size_t lanes) {
  // One lane stays clear of TBB, which is unsafe in a forked child.
  if (lanes <= 1) {
    queue(0, 1);
  } else {
    RcppParallel::parallelFor(0, lanes, queue, 1, static_cast<int>(lanes));
  }
}

}  // namespace

void run_tasks(std::size_t n_tasks, int threads, SEXP progress,
               const std::function<void(std::size_t)>& task) {
  TaskQueue queue(n_tasks, task);
  const std::size_t lanes = std::min(n_tasks, static_cast<std::size_t>(threads));
  std::future<void> work = std::async(std::launch::async, drain, std::ref(queue), lanes);
  try {
    while (work.wait_for(kPollInterval) != std::future_status::ready) {
      Rcpp::checkUserInterrupt();
      if (Rf_isNull(progress)) continue;
      const Rcpp::Function report(progress);
      report(static_cast<double>(queue.done) / static_cast<double>(n_tasks));
    }
  } catch (...) {
    queue.cancelled = true;
    work.wait();
    throw;
  }
  work.get();
  Rcpp::checkUserInterrupt();
  if (queue.failure) std::rethrow_exception(queue.failure);
}

}  // namespace copulanet
