# The coefficients of a fit that is timed with its standard errors.
# Columns: y, then the features. Arguments: quantile or huber, and the quantile.
suppressMessages({ library(quantreg); library(MASS) })
source("timing.R")
y <- table[, 1]
x <- table[, -1]
with_constant <- cbind(1, x)
fit <- switch(own_arguments[1],
  quantile = function() summary(rq(y ~ x, as.numeric(own_arguments[2]), method = "pfn"), se = "nid"),
  huber = function() summary(rlm(with_constant, y)))
print_fastest(function() suppressWarnings(fit()), function(answer) coef(answer)[, 1])
