# Times fixest on a panel that is already in memory.
# Arguments: a file of doubles, column by column; linear or poisson; threads; seconds to spend.
# Prints the shortest time in milliseconds, then the slopes, then their clustered errors.
suppressMessages(library(fixest))
arguments <- commandArgs(trailingOnly = TRUE)
names <- c("y", "x1", "x2", "worker", "firm", "year")
values <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
data <- as.data.frame(matrix(values, ncol = length(names), dimnames = list(NULL, names)))
data[4:6] <- lapply(data[4:6], as.integer)
estimator <- if (arguments[2] == "linear") feols else fepois
times <- c()
while (length(times) < 5 && sum(times) < as.numeric(arguments[4])) {
  times <- c(times, system.time(
    fit <- estimator(y ~ x1 + x2 | worker + firm + year, data, vcov = ~worker,
                     nthreads = as.integer(arguments[3]), fixef.rm = "infinite_coef", notes = FALSE)
  )[["elapsed"]])
}
cat(sprintf("%.17g", c(1000 * min(times), coef(fit), se(fit))))
