# Series that lie at levels of their own.

# An intercept for each series, if the genes remember how their series began. Testing the intercepts
# themselves would find them wherever series are short, as they bias the own past (Nickell 1981).
add_series_levels <- function(frame, execution) {
  series <- frame$series[frame$samples]
  if (max(crossed(frame$group, series)) == length(unique(frame$group))) {
    return(frame)
  }
  first <- match(frame$series, frame$series)[frame$samples]
  z <- early_memory_cpp(probe_frame(frame), first, execution$threads)
  if (!any_shared_effect(stats::pnorm(-z))) {
    return(frame)
  }
  wider <- add_groups(frame, series, execution)
  if (can_test(wider)) noting(wider, "each series' own level") else frame
}
