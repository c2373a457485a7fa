# Refuses the backends that BiocParallel cannot iterate on, or would replace with this process.
check_backend <- function(backend, call) {
  check_class(
    backend, "BiocParallelParam", "`BiocParallel::SnowParam()` or the like", "BPPARAM", call
  )
  if (inherits(backend, "DoparParam")) {
    stop_copulanet(c(
      "{.arg BPPARAM} cannot be a {.cls DoparParam}, which cannot be handed work piece by piece.",
      i = "Use {.fn BiocParallel::SnowParam}, or {.arg threads} on one machine."
    ), "argument", call = call)
  }
  if (inherits(backend, "BatchtoolsParam") && BiocParallel::bpnworkers(backend) < 2) {
    stop_copulanet(c(
      "A {.cls BatchtoolsParam} must have at least 2 workers: with one, it submits no job.",
      i = "Ask for more, or run the whole script as one job and set {.arg threads}."
    ), "argument", call = call)
  }
}

# Shards are sliced only as workers become free, and each worker is sent only its slice.
compute_on_workers <- function(pending, slice, run, job, tracker, execution) {
  sent <- 0
  failure <- NULL
  next_shard <- function() {
    if (sent == length(pending) || !is.null(failure)) {
      return(NULL)
    }
    sent <<- sent + 1
    shard <- pending[[sent]]
    c(shard, list(input = without_picks(slice(shard$first:shard$last))))
  }
  collect <- function(shards, shard) {
    failure <<- failure %||% shard$error
    if (!is.null(shard$error)) {
      return(shards)
    }
    if (!shard$saved) keep_shard(shard, job, execution$checkpoint)
    tracker(shard, 1, done = TRUE)
    c(shards, list(shard))
  }
  shards <- iterate_on_workers(next_shard, collect, run, job, execution)
  if (!is.null(failure)) stop_workers_failed(failure, execution)
  if (length(shards) < length(pending)) stop_workers_failed(NULL, execution)
  shards
}

iterate_on_workers <- function(next_shard, collect, run, job, execution) {
  backend <- execution$bpparam
  started <- prepare_workers(backend)
  on.exit(abandon_workers(backend, started))
  shards <- tryCatch(
    BiocParallel::bpiterate(
      next_shard, compute_shard,
      run = run, job = job, threads = execution$worker_threads,
      REDUCE = collect, init = list(), BPPARAM = backend
    ),
    error = function(error) stop_workers_failed(error, execution)
  )
  if (started) BiocParallel::bpstop(backend)
  on.exit()
  shards
}

# Returns whether workers were started here. Left to itself, a MulticoreParam forks for each shard,
# and after a failure hands the results of those forks to the next job; a BatchtoolsParam forgets
# its jobs before they can be cancelled.
prepare_workers <- function(backend) {
  running <- BiocParallel::bpisup(backend)
  # A registry that the user started still holds the previous job.
  if (running && inherits(backend, "BatchtoolsParam")) {
    suppressMessages(batchtools::clearRegistry(backend$registry))
  }
  start <- !running && inherits(backend, c("SnowParam", "BatchtoolsParam")) &&
    BiocParallel::bpschedule(backend)
  if (start) BiocParallel::bpstart(backend)
  start
}

# After an interrupt or a lost worker, the others still hold shards that the next job would take for
# its own, and bpstop() fails on a dead connection. The next job starts new workers.
abandon_workers <- function(backend, started) {
  if (inherits(backend, "BatchtoolsParam") && BiocParallel::bpisup(backend)) {
    registry <- backend$registry
    if (!is.null(registry$cluster.functions$killJob)) {
      suppressMessages(batchtools::killJobs(reg = registry))
    }
    if (started) BiocParallel::bpstop(backend)
  }
  if (inherits(backend, "SnowParam") && BiocParallel::bpisup(backend)) {
    workers <- BiocParallel::bpbackend(backend)
    for (worker in workers) try(BiocParallel::.close(worker), silent = TRUE)
    BiocParallel::bpbackend(backend) <- workers[0]
  }
}

# Runs on a worker. It saves the shard itself where it shares the checkpoint's disk, since a
# scheduler returns no result until every job has ended.
compute_shard <- function(shard, run, job, threads) {
  done <- shard[c("first", "last")]
  tryCatch(
    {
      done["result"] <- list(run(shard$input, safe_threads(threads), NULL))
      c(done, saved = !is.null(job) && is.null(save_shard(done, job)))
    },
    # The call and backtrace of an error would carry the worker's frames back with it.
    error = function(error) list(error = simpleError(conditionMessage(error)))
  )
}

stop_workers_failed <- function(error, execution) {
  stop_copulanet(
    c(
      "A worker of {.arg BPPARAM} failed or was lost.",
      i = if (is.null(execution$checkpoint)) {
        "With {.arg checkpoint}, a second call would keep the work that was finished."
      } else {
        "The finished shards are saved: the same call resumes from them."
      }
    ), "worker",
    parent = error, call = execution$call
  )
}
