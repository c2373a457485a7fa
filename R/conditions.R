# Messages are cli templates. Put users' text in a variable and interpolate it ("{.val {gene}}"):
# pasted into the template, a gene name with braces would be run as code.

# Every error has class `copulanet_error` and `copulanet_error_<kind>`.
stop_copulanet <- function(message, kind, ..., call = caller_env(), env = parent.frame()) {
  class <- c(paste0("copulanet_error_", kind), "copulanet_error")
  cli::cli_abort(reword(message), ..., class = class, call = call, .envir = env)
}

warn_copulanet <- function(message, kind, env = parent.frame()) {
  class <- c(paste0("copulanet_warning_", kind), "copulanet_warning")
  cli::cli_warn(reword(message), class = class, .envir = env)
}

inform_copulanet <- function(message, kind, env = parent.frame()) {
  class <- c(paste0("copulanet_message_", kind), "copulanet_message")
  cli::cli_inform(reword(message), class = class, .envir = env)
}

# Puts the noun of options(copulanet.variables) for "gene" in the package's own sentences. Braces
# hold code and users' text, and "gene 7" or "gene-7" is a name, so those stay.
reword <- function(text) {
  nouns <- c("genes", "regions", "variables")
  noun <- getOption("copulanet.variables", nouns[1])
  if (identical(noun, nouns[1])) {
    return(text)
  }
  withr::local_options(copulanet.variables = NULL)
  noun <- sub("s$", "", check_choice(noun, nouns, "copulanet.variables", call = NULL))
  word <- "([{](?:[^{}]|(?1))*[}])(*SKIP)(*FAIL)|\\b%s(?=s?\\b(?![-. ]\\d))"
  capital <- paste0(toupper(substr(noun, 1, 1)), substring(noun, 2))
  text[] <- gsub(sprintf(word, "gene"), noun, text, perl = TRUE)
  text[] <- gsub(sprintf(word, "Gene"), capital, text, perl = TRUE)
  text
}
