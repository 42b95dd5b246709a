# Writes tests/fixtures/panels.json: fixest's fits to a small panel of workers and firms.
library(fixest)
set.seed(1)
rows <- 240
data <- data.frame(worker = rep(1:40, each = 6), year = rep(1:6, 40))
data$firm <- ifelse(runif(rows) < 0.4, sample(8, rows, TRUE), data$worker %% 8 + 1)
effect <- rnorm(40)[data$worker] / 2 + rnorm(8)[data$firm] / 2 + data$year / 10
data$x <- round(rnorm(rows) + effect, 3)
data$z <- round(rnorm(rows), 3)
data$w <- round(runif(rows, 0.5, 2), 2)
score <- effect + data$x / 2 - data$z / 3
data$linear <- round(score + rnorm(rows), 3)
data$poisson <- rpois(rows, exp(score - 1))
data$logistic <- rbinom(rows, 1, plogis(score))

case <- function(type, vcov, options, weighted = FALSE) {
  formula <- as.formula(paste(type, "~ x + z | worker + firm + year"))
  weights <- if (weighted) data$w
  fit <- if (type == "linear") {
    feols(formula, data, weights = weights, fixef.tol = 1e-11, fixef.rm = "none")
  } else {
    family <- if (type == "poisson") poisson() else binomial()
    feglm(formula, data, family, weights = weights, fixef.tol = 1e-11, glm.tol = 3e-13,
          fixef.rm = "infinite_coef", notes = FALSE)
  }
  table <- coeftable(fit, vcov = vcov, ssc = ssc(G.df = "conventional"))
  request <- c(list(type = type, formula = deparse(formula)), options, if (weighted) list(weights = "w"))
  answer <- list(
    coefficients = data.frame(estimate = table[, 1], std_error = table[, 2], row.names = NULL),
    rows = list(used = nobs(fit))
  )
  if (type == "linear") {
    answer$coefficients$p_value <- table[, 4]
    answer$metrics <- list(r_squared = r2(fit, "r2")[[1]], within_r_squared = r2(fit, "wr2")[[1]])
  }
  list(request = request, answer = answer)
}

cases <- list()
for (type in c("linear", "poisson", "logistic")) {
  cases <- c(cases, list(
    case(type, "hetero", list(covariance = "hc1")),
    case(type, ~worker, list(cluster = "worker")),
    case(type, ~firm, list(cluster = "firm"), weighted = type != "logistic"),
    case(type, ~ worker + firm, list(cluster = "worker,firm"))
  ))
}
jsonlite::write_json(list(data = as.list(data), cases = cases), "tests/fixtures/panels.json",
                     digits = NA, auto_unbox = TRUE)
