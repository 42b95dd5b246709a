# Times cv.glmnet on a table that is already in memory.
#
# Arguments: a file of doubles by column (y, each row's fold, the features), its number of rows, the
# family, the seconds to spend, and regressd's alpha. Prints the least time in milliseconds, then the
# slopes at glmnet's own choice, then accurate ones at that alpha, which are not timed.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
cells <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
table <- matrix(cells, nrow = as.integer(arguments[2]))
y <- table[, 1]
x <- table[, -(1:2)]
family <- arguments[3]

times <- c()
while (sum(times) <= as.numeric(arguments[4]) && length(times) < 15) {
  timed <- system.time(search <- cv.glmnet(x, y, family = family, foldid = table[, 2]))
  times <- c(times, timed[["elapsed"]])
}
accurate <- glmnet(x, y, family = family, lambda = as.numeric(arguments[5]), thresh = 1e-13)
slopes <- c(coef(search, s = "lambda.min")[-1], coef(accurate)[-1])
cat(format(c(1000 * min(times), slopes), digits = 17), sep = "\n")
