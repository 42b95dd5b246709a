# Times fixest's negative binomial fit on a table that is already in memory.
#
# Arguments: a file of doubles by column (y, the numbers, the categories' codes), its numbers of rows
# and of numeric features, and the seconds to spend. Prints the least time in milliseconds, theta
# and the slopes. Absorbing the categories is fixest's fastest way.
suppressMessages(library(fixest))
setFixest_nthreads(0)
arguments <- commandArgs(trailingOnly = TRUE)
cells <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
table <- as.data.frame(matrix(cells, nrow = as.integer(arguments[2])))
numbers <- names(table)[1 + seq_len(as.integer(arguments[3]))]
categories <- setdiff(names(table)[-1], numbers)
formula <- as.formula(paste("V1 ~", paste(numbers, collapse = "+"), "|", paste(categories, collapse = "+")))

times <- c()
while (sum(times) <= as.numeric(arguments[4]) && length(times) < 15) {
  times <- c(times, system.time(fit <- fenegbin(formula, table, vcov = "iid"))[["elapsed"]])
}
cat(format(c(1000 * min(times), fit$theta, coef(fit)[numbers]), digits = 17), sep = "\n")
