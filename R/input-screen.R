# Removes the genes and covariates that carry no information in these samples.
screen_data <- function(data, call, threads = 1L) {
  n <- nrow(data$values)
  if (n < 3) {
    stop_input(c("A network needs at least 3 samples.", x = "There {?is/are} {n}."), call)
  }
  summary <- summarise_genes(data$values, threads)
  reasons <- unusable_reasons(summary)
  usable <- is.na(reasons)
  if (!all(usable)) {
    data$set_aside <- rbind(data$set_aside, gene_reasons(data$genes[!usable], reasons[!usable]))
    data <- take_genes(data, which(usable))
  }
  if (is.null(data$known)) check_has_pair(data, call)
  data$flagged <- identical_genes(data$values, summary$hash[usable])
  missing <- sum(n - as.double(summary$observed[usable]))
  if (missing > 0) {
    data$notes <- c(data$notes, cli::pluralize("{missing} value{?s} {?is/are} missing."))
  }
  data["covariates"] <- list(independent_columns(data$covariates))
  note_absorbed_covariates(data)
}

# Genes are ranked within batches, which removes whatever is constant in each.
note_absorbed_covariates <- function(data) {
  if (is.null(data$covariates) || nlevels(data$batch) < 2) {
    return(data)
  }
  batches <- as.integer(data$batch)
  absorbed <- vapply(seq_len(ncol(data$covariates)), function(j) {
    known <- !is.na(data$covariates[, j])
    values <- data$covariates[known, j]
    all(values == values[match(batches[known], batches[known])])
  }, logical(1))
  if (!any(absorbed)) {
    return(data)
  }
  add_note(data, paste0(
    "`batch` already adjusts for covariates that are constant within each batch: ",
    some(colnames(data$covariates)[absorbed]), "."
  ))
}

summarise_genes <- function(values, threads = 1L) summarise_genes_cpp(values, threads)

# NA for a gene that can be used. Only the order of its values decides, as for the ranks.
unusable_reasons <- function(summary) {
  differing <- summary$observed - summary$at_extreme
  reasons <- rep(NA_character_, length(differing))
  reasons[differing == 1] <- "seen in one sample"
  reasons[differing == 0] <- "constant"
  reasons[differing == 0 & summary$lowest == 0] <- "all zero"
  reasons[summary$observed < 3] <- "fewer than 3 values"
  reasons[summary$observed == 0] <- "all missing"
  reasons
}

take_genes <- function(data, keep) {
  data$values <- data$values[, keep, drop = FALSE]
  data$genes <- data$genes[keep]
  data$regulators <- which(keep %in% data$regulators)
  data$targets <- which(keep %in% data$targets)
  data
}

check_has_pair <- function(data, call) {
  if (length(data$genes) >= 2 && length(data$regulators) > 0 && length(data$targets) > 0) {
    return(invisible())
  }
  aside <- data$set_aside
  stop_input(c(
    "A network needs a regulator and a different target, both of which vary.",
    x = "That leaves {length(data$regulators)} usable regulator{?s} and
         {length(data$targets)} usable target{?s} among {length(data$genes)} gene{?s}.",
    i = if (nrow(aside) > 0) "Set aside ({toString(unique(aside$reason))}): {some(aside$gene)}."
  ), call)
}

# Flags every member of a set of identical genes. `hash` has 52 bits, so that equal hashes of
# different genes (one pair in 4e15) cost no more than a needless flag.
identical_genes <- function(values, hash) {
  if (!anyDuplicated(hash)) {
    return(gene_reasons())
  }
  first <- match(hash, hash)
  last <- length(hash) + 1L - match(hash, rev(hash))
  twins <- which(first != last)
  other <- ifelse(first[twins] == twins, last[twins], first[twins])
  gene_reasons(colnames(values)[twins], paste("identical to", colnames(values)[other]))
}

# Drops the columns that the intercept and earlier columns explain.
independent_columns <- function(covariates) {
  if (is.null(covariates)) {
    return(NULL)
  }
  complete <- covariates[stats::complete.cases(covariates), , drop = FALSE]
  if (nrow(complete) == 0) {
    return(covariates)
  }
  decomposition <- qr(sweep(complete, 2, complete[1, ]))
  keep <- sort(decomposition$pivot[seq_len(decomposition$rank)])
  if (length(keep) > 0) covariates[, keep, drop = FALSE]
}
