# cv.glmnet's slopes at its own choice of alpha, then accurate ones at ours, which are not timed.
# Columns: y, each row's fold, the features. Arguments: the family, and regressd's alpha.
suppressMessages(library(glmnet))
source("timing.R")
y <- table[, 1]
folds <- table[, 2]
x <- table[, -(1:2)]
family <- own_arguments[1]
accurate <- function() {
  glmnet(x, y, family = family, lambda = as.numeric(own_arguments[2]), thresh = 1e-13)
}
print_fastest(
  function() cv.glmnet(x, y, family = family, foldid = folds),
  function(search) c(coef(search, s = "lambda.min")[-1], coef(accurate())[-1])
)
