# Reading times. The result is a double in the largest unit that the text uses.

UNIT_SECONDS <- c(
  "ms msec" = 1e-3, "s sec secs second seconds" = 1, "m min mins minute minutes" = 60,
  "h hr hrs hour hours hpi hpf" = 3600, "d day days dpi dpf" = 86400,
  "w wk wks week weeks" = 604800, "mo month months" = 2629800, "y yr yrs year years" = 31557600
)
# "s1" and "m1" are samples and mice, not seconds and minutes.
AMBIGUOUS_PREFIXES <- c("s", "m", "y")
TIME_LABEL <- "^(?:([a-z]+)[ _.]?)?([-+]?[0-9]+(?:\\.[0-9]+)?(?:e[-+]?[0-9]+)?)[ _.]?([a-z]*)$"
TIME_WORD <- "^(|x|t|tp|time|time.?point|zt|ct)$"
ID_WORD <- "^(gsm|srr|err|sample|cell|rep|replicate|subject|patient)$"
REPLICATE_SUFFIX <- "([_ .-]?r(ep|eplicate)?[_ .]?[0-9]+|[_-][0-9]+|[_ .-]?[abc])$"

as_times <- function(x, call) {
  if (is.logical(x) && !all(is.na(x))) stop_argument(x, "numbers, dates or text", "time", call)
  times <- try_times(x)
  unreadable <- unique(as.character(x[is.na(times) & !is_blank(x)]))
  if (length(unreadable) > 0) {
    stop_unreadable_times(
      unreadable,
      "Use numbers, ISO dates, an ordered factor, or text such as {.val 15min}, {.val 2h} or
       {.val Day -4}, all with a unit or none.", call
    )
  }
  times
}

# NA where `x` cannot be read.
try_times <- function(x) {
  if (!is_text(x)) {
    return(as.double(x))
  }
  if (is.ordered(x) && !any(matches(levels(x), "[0-9]"))) {
    return(as.double(x))
  }
  labels <- unique(as.character(x[!is_blank(x)]))
  parse_time_labels(labels)$time[match(x, labels)]
}

stop_unreadable_times <- function(labels, advice, call) {
  stop_input(c(
    "{.arg time} must be readable as times.",
    x = "Cannot read {some(labels)}.",
    i = advice
  ), call)
}

# Gives `time`, NA where unreadable, and `certain`: the labels say themselves that they are times.
# Sample names may end in a replicate, as "t0a" and "2h_rep1" do.
parse_time_labels <- function(labels, as_names = FALSE) {
  labels <- gsub("\u2212", "-", labels, fixed = TRUE, useBytes = TRUE)
  labels <- tolower(trimws(iconv(labels, to = "ASCII", sub = "?")))
  if (any(matches(labels, "^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]|^[0-9]+:[0-9]{2}"))) {
    return(list(time = parse_calendar(labels), certain = TRUE))
  }
  # read.csv() writes both "-4" and "+4" as "X.4".
  labels[is.na(labels) | startsWith(labels, "x.")] <- "?"
  prefix <- shared_prefix(labels)
  labels <- substring(labels, nchar(prefix) + 1)
  if (as_names) {
    failed <- is.na(split_time_labels(labels)$number)
    labels[failed] <- sub(REPLICATE_SUFFIX, "", labels[failed])
  }
  parts <- split_time_labels(labels)
  stem <- sub("[ _.-]+$", "", prefix)
  time <- in_one_unit(parts$number, parts$unit)
  words <- unique(parts$word[!is.na(time) & !parts$word %in% c("", "x")])
  time[matches(parts$word, ID_WORD) | matches(stem, ID_WORD)] <- NA
  if (length(words) > 1) time[parts$word %in% words] <- NA
  named_as_time <- all(matches(c(stem, words), TIME_WORD)) || !is.na(unit_seconds(stem))
  list(time = time, certain = named_as_time || any(parts$unit != "") || 0 %in% time)
}

# The words that all labels begin with, such as "cdc28_" or "Day-".
shared_prefix <- function(labels) {
  if (length(labels) == 0) {
    return("")
  }
  first <- substring(labels[1], 1, seq_len(nchar(labels[1])))
  candidates <- first[matches(first, "^(?=[a-z]).*([_ ]|[a-z][.-])$")]
  c(rev(Filter(function(prefix) all(startsWith(labels, prefix)), candidates)), "")[1]
}

# The number, its unit (before or after it) and any other leading word.
split_time_labels <- function(labels) {
  readable <- matches(labels, TIME_LABEL)
  part <- function(k) ifelse(readable, sub(TIME_LABEL, paste0("\\", k), labels, perl = TRUE), "")
  word <- part(1)
  unit <- part(3)
  number <- as.double(part(2))
  leads <- unit == "" & !is.na(unit_seconds(word)) & !word %in% AMBIGUOUS_PREFIXES
  unit[leads] <- word[leads]
  word[leads] <- ""
  number[unit != "" & is.na(unit_seconds(unit))] <- NA
  list(word = word, number = number, unit = unit)
}

unit_seconds <- function(units) {
  spellings <- strsplit(names(UNIT_SECONDS), " ", fixed = TRUE)
  rep(unname(UNIT_SECONDS), lengths(spellings))[match(units, unlist(spellings))]
}

# Beside times with units, only zero can do without one; beside days, "m" could be months.
in_one_unit <- function(number, unit) {
  seconds <- unit_seconds(unit)
  if (all(is.na(seconds))) {
    return(number)
  }
  largest <- max(seconds, na.rm = TRUE)
  seconds[unit == "m" & largest >= 86400] <- NA
  ifelse(number == 0, 0, number * seconds / largest)
}

# ISO dates in days, and h:mm or h:mm:ss in units of the first field.
parse_calendar <- function(labels) {
  dated <- matches(labels, "^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([ t]|$)")
  clock <- if (any(dated)) sub("^[-/0-9]+([ t]|$)", "", sub("z$", "", labels)) else labels
  clock[clock == ""] <- "0:00"
  clock[!matches(clock, "^[0-9]+(:[0-5][0-9]){1,2}(\\.[0-9]+)?$")] <- NA
  fields <- strsplit(clock, ":", fixed = TRUE)
  hours <- vapply(fields, function(x) sum(as.double(x) / 60^(seq_along(x) - 1)), double(1))
  if (any(dated)) {
    days <- as.double(as.Date(chartr("/", "-", labels), format = "%Y-%m-%d"))
    return(ifelse(dated, days + hours / 24, NA))
  }
  # Beside 1:00:00, 59:30 would be minutes and seconds.
  replace(hours, lengths(fields) < max(lengths(fields)), NA)
}
