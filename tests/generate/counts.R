# Simulates awkward tables of counts, amounts and proportions, and records what R says of each.
#
#   Rscript tests/generate/counts.R [number of problems] [file]
#
# Needs the packages MASS, statmod, sandwich and jsonlite. Where R fails, a case has no `expect`.
suppressMessages({ library(MASS); library(statmod); library(sandwich); library(jsonlite) })
options(warn = -1)
given <- commandArgs(TRUE)
problems <- if (length(given) > 0) as.integer(given[1]) else 48
file <- if (length(given) > 1) given[2] else "tests/fixtures/reference/counts.json"

kinds <- c("poisson", "quasipoisson", "negative_binomial", "gamma", "inverse", "tweedie", "tweedie3",
           "trials", "proportion", "quasibinomial", "negative_binomial", "tweedie")
one_of <- function(...) sample(list(...), 1)[[1]]

simulate <- function(kind) {
  n <- one_of(14, 24, 40)
  x <- rnorm(n)
  d <- data.frame(x = signif((x + one_of(0, 0, 1000)) * one_of(1, 1e-6, 1e7), 9), z = round(rexp(n), 3),
                  g = sample(c("rare", "rare", rep(c("a", "b"), n / 2 - 1))), firm = sample(rep_len(1:7, n)))
  score <- one_of(0.3, 1, 2.5) * x - 0.3 * d$z + c(a = 0, b = one_of(0.5, 0.5, 8), rare = -1)[d$g]
  options <- list(type = kind, formula = "y ~ x + z + g")
  d$t <- d$w <- 1
  if (kind %in% c("trials", "proportion", "quasibinomial")) {
    d$n <- ceiling(one_of(12, 300, 1e9) * runif(n, 0.3, 1))
    d$y <- rbinom(n, d$n, plogis(score / 2 - one_of(0, 2) + rnorm(n, 0, one_of(0, 0.4))))
    options[c("type", "link")] <- list("logistic", one_of("logit", "logit", "probit", "cloglog", "cauchit"))
    if (kind == "proportion") { d$y <- d$y / d$n; options$weights <- "n" } else options$trials <- "n"
  } else {
    if (kind != "inverse" && runif(1) < 0.5) { d$t <- signif(rlnorm(n, 0, 1.5), 3); options$exposure <- "t" }
    mean <- d$t * exp(score) * one_of(3, 3, 200, 1e9)
    unit <- one_of(1, 1e-9, 1e12)
    shape <- one_of(0.3, 2, 50)
    noise <- rgamma(n, shape, shape)
    d$y <- switch(kind,
      poisson = rpois(n, mean), quasipoisson = , negative_binomial = rpois(n, mean * noise),
      inverse = signif(unit * noise / (0.2 + d$z + abs(x)), 6),
      tweedie = signif(unit * mean * noise * (runif(n) > 0.25), 6), signif(unit * mean * noise, 6))
    options$type <- switch(kind, quasipoisson = "poisson", inverse = "gamma", tweedie3 = "tweedie", kind)
    options$link <- if (kind == "inverse") "inverse"
    options$power <- switch(kind, tweedie = one_of(1.1, 1.5, 1.9), tweedie3 = one_of(2.5, 3))
  }
  if (startsWith(kind, "quasi")) options$dispersion <- "estimate"
  if (kind != "proportion" && runif(1) < 0.3) { d$w <- round(runif(n, 0.5, 3), 1); options$weights <- "w" }
  list(d = d, options = c(options, one_of(NULL, NULL, list(covariance = "hc1"), list(covariance = "hc3"), list(cluster = "firm"))))
}

# glm stops early and reports the weights of its last step but one, so it is restarted until it stands still.
settled <- function(fit, again) {
  for (round in 1:100) {
    last <- fit
    fit <- again(last)
    if (max(abs(fit$linear.predictors - last$linear.predictors)) < 1e-11 * max(abs(fit$linear.predictors))) return(fit)
  }
  stop("no convergence")
}

answer <- function(kind, d, options) {
  # Centring moves only the intercept, and keeps R's own digits.
  d$x <- d$x - mean(d$x)
  formula <- switch(kind, trials = , quasibinomial = cbind(y, n - y) ~ x + z + g, y ~ x + z + g + offset(log(t)))
  environment(formula) <- environment()
  if (kind == "proportion") d$w <- d$n
  tight <- glm.control(1e-13, 100)
  if (kind == "negative_binomial") {
    fit <- settled(glm.nb(formula, d, weights = w), function(last) {
      theta <- theta.ml(d$y, fitted(last), sum(d$w), d$w, limit = 100, eps = 1e-9)
      if (theta > 1e4 || !is.null(attr(theta, "warn"))) stop("theta runs away")
      glm.nb(formula, d, weights = w, start = coef(last), init.theta = theta, control = glm.control(1e-10, 25))
    })
    if (abs(theta.ml(d$y, fitted(fit), sum(d$w), d$w, limit = 100, eps = 1e-9) / fit$theta - 1) > 1e-7) stop("theta moves")
  } else {
    family <- switch(kind, poisson = poisson(), quasipoisson = quasipoisson(), gamma = Gamma("log"), inverse = Gamma(),
      tweedie = , tweedie3 = tweedie(options$power, 0), quasibinomial = quasibinomial(options$link), binomial(options$link))
    fit <- settled(glm(formula, family, d, weights = w, control = tight),
                   function(last) glm(formula, family, d, weights = w, start = coef(last), control = glm.control(1e-13, 2)))
  }
  # R clips its means, and is then no reference.
  if (min(fitted(fit)) < 1e-13 || (options$type == "logistic" && max(fitted(fit)) > 1 - 1e-8)) stop("clipped")
  # It can also swing between two points for ever.
  pulls <- estfun(fit)
  if (any(abs(colSums(pulls)) > 1e-5 * colSums(abs(pulls)))) stop("not at the maximum")
  # Its own null deviance is often from a fit that diverged.
  null <- function(intercept) sum(fit$family$dev.resids(fit$y, fit$family$linkinv(intercept + log(d$t)), fit$prior.weights))
  null <- if (is.null(options$exposure)) null(fit$family$linkfun(weighted.mean(fit$y, fit$prior.weights)))
    else optimize(null, log(sum(d$y) / sum(d$t)) + c(-12, 12), tol = 1e-10)$objective
  is_free <- !kind %in% c("poisson", "negative_binomial", "trials", "proportion")
  dispersion <- if (is_free) sum(residuals(fit, "pearson")^2) / fit$df.residual else 1
  covariance <- if (!is.null(options$cluster)) vcovCL(fit, d$firm, type = "HC0")
    else if (!is.null(options$covariance)) vcovHC(fit, toupper(options$covariance))
    else summary(fit)$cov.unscaled * dispersion
  error <- sqrt(diag(covariance))
  metrics <- list(deviance = deviance(fit), null_deviance = null, dispersion = if (is_free) dispersion,
                  theta = fit$theta, aic = if (is.finite(fit$aic)) fit$aic)
  # With huge counts, its deviances lose the digits that are compared.
  is_huge <- !is_free && max(d$y) > 1e7
  if (is_huge) metrics <- metrics["theta"]
  list(estimates = unname(coef(fit)[-1]), errors = unname(error[-1]), metrics = Filter(Negate(is.null), metrics),
       means = unname(fitted(fit)[1:3]), residuals = if (!is_huge) unname(residuals(fit)[1:3]),
       leverage = unname(hatvalues(fit)[1:3]),
       cooks_distance = unname(cooks.distance(fit, dispersion = dispersion)[1:3]))
}

case <- function(seed) {
  set.seed(seed)
  kind <- kinds[seed %% length(kinds) + 1]
  problem <- simulate(kind)
  used <- c("y", "x", "z", "g", unlist(problem$options[c("exposure", "weights", "trials", "cluster")]))
  expect <- tryCatch(answer(kind, problem$d, problem$options), error = function(error) NULL)
  case <- list(request = c(problem$options, list(data = as.list(problem$d[used]))))
  case$expect <- Filter(length, expect)
  if (is.null(expect)) case$expect <- NULL
  toJSON(case, auto_unbox = TRUE, digits = I(15))
}
writeLines(c("[", paste(sapply(seq_len(problems), case), collapse = ",\n"), "]"), file)
