# fixest's theta and slopes. Absorbing the categories is its fastest way.
# Columns: y, the numbers, the categories' codes. Argument: how many numbers there are.
suppressMessages(library(fixest))
setFixest_nthreads(0)
source("timing.R")
data <- as.data.frame(table)
numbers <- names(data)[1 + seq_len(as.integer(own_arguments[1]))]
categories <- setdiff(names(data)[-1], numbers)
formula <- as.formula(paste("V1 ~", paste(numbers, collapse = "+"), "|", paste(categories, collapse = "+")))
print_fastest(
  function() fenegbin(formula, data, vcov = "iid"),
  function(fit) c(fit$theta, coef(fit)[numbers])
)
