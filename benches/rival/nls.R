# Prints a line of nls's estimates for each start, or nan where it fails.
# Arguments: a formula in b1, b2 and so on, a CSV file, and the starts, each with commas.
arguments <- commandArgs(trailingOnly = TRUE)
for (text in arguments[-(1:2)]) {
  start <- as.numeric(strsplit(text, ",")[[1]])
  names(start) <- paste0("b", seq_along(start))
  fit <- try(nls(as.formula(arguments[1]), read.csv(arguments[2]), start), silent = TRUE)
  cat(if (inherits(fit, "nls")) sprintf("%.17g", coef(fit)) else "nan", "\n")
}
