# fixest's slopes and then their clustered errors. Arguments: linear or poisson, and the threads.
suppressMessages(library(fixest))
source("timing.R")
data <- setNames(as.data.frame(table), c("y", "x1", "x2", "worker", "firm", "year"))
data[4:6] <- lapply(data[4:6], as.integer)
estimator <- if (own_arguments[1] == "linear") feols else fepois
print_fastest(
  function() {
    estimator(y ~ x1 + x2 | worker + firm + year, data, vcov = ~worker,
              nthreads = as.integer(own_arguments[2]), fixef.rm = "infinite_coef", notes = FALSE)
  },
  function(fit) c(coef(fit), se(fit))
)
