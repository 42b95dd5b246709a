# What the R scripts share. Each is run from this folder as
#
#   Rscript SCRIPT FILE ROWS SECONDS [its own arguments]
#
# FILE holds a table as doubles, column by column, and is read before the clock starts.
arguments <- commandArgs(trailingOnly = TRUE)
cells <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
table <- matrix(cells, nrow = as.integer(arguments[2]))
own_arguments <- arguments[-(1:3)]
MOST_RUNS <- 15

# Prints the least time of `fit` in milliseconds, then `figures` of its last answer.
print_fastest <- function(fit, figures) {
  times <- c()
  while (length(times) < MOST_RUNS && sum(times) <= as.numeric(arguments[3])) {
    times <- c(times, system.time(answer <- fit())[["elapsed"]])
  }
  cat(sprintf("%.17g", c(1000 * min(times), figures(answer))), "\n")
}
