# Fits doubles that are already in memory, with standard errors. Prints the best time in
# milliseconds, and then the coefficients.
#
#   Rscript robust.R METHOD FILE ROWS QUANTILE SECONDS
#
# FILE holds the target and then each feature, as raw doubles.
suppressMessages({ library(quantreg); library(MASS) })
given <- commandArgs(TRUE)
table <- matrix(readBin(given[2], "double", file.size(given[2]) / 8), as.integer(given[3]))
y <- table[, 1]
x <- table[, -1]
with_constant <- cbind(1, x)
fit <- switch(given[1],
  quantile = function() summary(rq(y ~ x, as.numeric(given[4]), method = "pfn"), se = "nid"),
  huber = function() summary(rlm(with_constant, y)))

times <- c()
while (sum(times) < as.numeric(given[5])) {
  times <- c(times, system.time(answer <- suppressWarnings(fit()))[["elapsed"]])
}
cat(format(c(1000 * min(times), coef(answer)[, 1]), digits = 17), "\n")
