# Refuses a step that is about to allocate `bytes`, if that cannot be had. `advice` is a cli
# template that gives the way out.
check_memory <- function(bytes, advice, execution, env = parent.frame()) {
  available <- getOption("copulanet.memory")
  if (!is.null(available)) {
    check_number(available, min = 0, arg = "copulanet.memory", call = execution$call)
  } else if (bytes < 5e7 || bytes <= available_memory(execution$threads)) {
    return(invisible())
  } else {
    gc()
    available <- max(available_memory(execution$threads), 0)
  }
  if (bytes > available) {
    stop_copulanet(
      c(
        "There is not enough memory for this call.",
        x = sprintf(
          "It needs about %s, and %s is available.", in_bytes(bytes), in_bytes(available)
        ),
        i = advice,
        i = "If more can be had, set the limit with {.code options(copulanet.memory = bytes)}."
      ), "memory",
      call = execution$call, env = env
    )
  }
}

with_memory_error <- function(code, execution) {
  withCallingHandlers(code, `std::bad_alloc` = function(error) {
    advice <- "Name fewer {.arg regulators} or {.arg targets}, or use fewer {.arg threads}."
    stop_copulanet(c("The fit ran out of memory.", i = advice), "memory", call = execution$call)
  })
}

in_bytes <- function(x) format(structure(x, class = "object_size"), units = "auto", standard = "SI")

available_memory <- function(threads) {
  process <- ps::ps_memory_info()
  min(
    system_memory(),
    # glibc reserves a 64 MiB heap and an 8 MiB stack for each thread.
    address_space_limit() - process[["vms"]] - 72 * 2^20 * (threads + 1),
    cgroup_limit() - process[["rss"]]
  )
}

# macOS counts its cache as used and compresses the rest, so what it calls available is far too
# little. WSL1 reports none.
system_memory <- function(memory = ps::ps_system_memory(), macos = ps::ps_os_type()[["MACOS"]]) {
  if (macos || is.na(memory$avail)) memory$total else memory$avail
}

# No lines where the system has no such file.
system_lines <- function(paths) unlist(lapply(paths[file.exists(paths)], readLines, warn = FALSE))

smallest_number <- function(text) min(as.double(grep("^[0-9]+$", text, value = TRUE)), Inf)

# What `ulimit -v` has set.
address_space_limit <- function() {
  line <- grep("^Max address space", system_lines("/proc/self/limits"), value = TRUE)
  smallest_number(sub("^Max address space +([^ ]+).*", "\\1", line))
}

# What a container or a scheduler such as Slurm has set, on this control group or one above it.
cgroup_limit <- function(groups = system_lines("/proc/self/cgroup"), root = "/sys/fs/cgroup") {
  limit_files <- function(controller, root, file) {
    pattern <- paste0("^[0-9]+:", controller, ":")
    steps <- unlist(
      strsplit(sub(pattern, "", grep(pattern, groups, value = TRUE)), "/", fixed = TRUE)
    )
    file.path(unlist(Reduce(file.path, steps, root, accumulate = TRUE)), file)
  }
  smallest_number(system_lines(c(
    limit_files("", root, "memory.max"),
    limit_files("memory", file.path(root, "memory"), "memory.limit_in_bytes")
  )))
}
