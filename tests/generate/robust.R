# Records what R says of two-way clusters, Newey and West's errors, and quantile and Huber fits: on
# the table that reference.R wrote, and on seeded problems that are hard in several ways.
#
#   Rscript tests/generate/robust.R [PROBLEMS [FILE]]
#
# Needs the packages sandwich, lmtest, nlme, quantreg, MASS and jsonlite.
suppressMessages({ library(sandwich); library(quantreg); library(MASS); library(jsonlite) })
options(warn = -1)
given <- commandArgs(TRUE)
problems <- if (length(given) > 0) as.integer(given[1]) else 12
file <- if (length(given) > 1) given[2] else "tests/fixtures/reference/robust.json"
d <- read.csv("tests/fixtures/reference/table.csv")
tight <- glm.control(epsilon = 1e-14, maxit = 500)

cases <- list()
case <- function(name, options, expect, tolerance = 1e-8, then = list()) {
  if (is.null(options$type)) options$type <- "linear"
  cases[[name]] <<- list(options = options, expect = expect, tolerance = tolerance, then = then)
}
table <- function(estimate, covariance, df = Inf) {
  error <- sqrt(diag(covariance))
  list(coefficients = data.frame(estimate, std_error = error, upper = estimate + qt(0.975, df) * error, row.names = NULL))
}
settled <- function(fit) update(fit, start = coef(fit))
huber <- function(formula, data, w = rep(1, nrow(data))) {
  # R's usual test, on the residuals, stops early where one of them is huge.
  rlm(model.matrix(formula, data), data$y, weights = w, acc = 1e-13, maxit = 2000, test.vec = "coef")
}

fit <- lm(y ~ a + b, d, weights = w)
case("two clusters", list(formula = "y ~ a + b", weights = "w", cluster = "firm,part"),
  table(coef(fit), vcovCL(fit, ~firm + part), 3))
fit <- settled(glm(z ~ c, binomial, d, control = tight))
case("two clusters as a list", list(type = "logistic", formula = "z ~ c", cluster = c("firm", "part")),
  table(coef(fit), vcovCL(fit, ~firm + part)))
hac <- function(fit, lag, ...) NeweyWest(fit, lag, prewhite = FALSE, adjust = TRUE, ...)
case("hac of a classifier", list(type = "logistic", formula = "z ~ c", covariance = "hac", lags = 119),
  table(coef(fit), hac(fit, 119)))
fit <- lm(y ~ a + g, d)
case("hac", list(formula = "y ~ a + g", covariance = "hac"), c(table(coef(fit), hac(fit, 4), 114),
  list(options = list(lags = 4), metrics = list(durbin_watson = lmtest::dwtest(fit)$statistic[[1]]))))
fit <- lm(y ~ a + g, d, weights = w)
scaled <- (sqrt(d$w) * residuals(fit))[order(d$c)]
case("hac by time", list(formula = "y ~ a + g", weights = "w", covariance = "hac", lags = 7, time = "c"),
  c(table(coef(fit), hac(fit, 7, order.by = d$c), 114),
    list(metrics = list(durbin_watson = sum(diff(scaled)^2) / sum(scaled^2)))))

few <- d[1:15, ]
correlation <- nlme::corAR1(0.5, fixed = TRUE)
fit <- nlme::gls(y ~ a + b, few, correlation)
case("a covariance up to its scale",
  list(formula = "y ~ a + b", error_covariance = 0.5^abs(outer(1:15, 1:15, "-")), dispersion = "estimate"),
  c(table(coef(fit), vcov(fit), 12), list(metrics = list(residual_std_error = fit$sigma,
    f_statistic = anova(fit, Terms = 2:3)$`F-value`, aic = AIC(update(fit, method = "ML"))))))
cases[["a covariance up to its scale"]]$rows <- 15
fit <- lm(y ~ a, d, weights = s^-2)
case("sigma up to its scale", list(formula = "y ~ a", sigma = "s", dispersion = "estimate"), table(coef(fit), vcov(fit), 118))
fit <- lm(y ~ a + b, d, offset = 4 * o)
case("F with an offset", list(formula = "y ~ a + b", offset = "4 * o"),
  list(metrics = list(f_statistic = anova(update(fit, . ~ 1), fit)$F[2])))
fit <- glm(z ~ a, binomial, d, weights = w, control = tight)
case("AIC with fractional weights", list(type = "logistic", formula = "z ~ a", weights = "w"),
  list(metrics = list(aic = deviance(fit) + 4)))

first <- function(route, options, expect) list(route = route, options = options, rows = 6, expect = expect)
fit <- rq(y ~ a + b + h, 0.8, d, weights = w)
nid <- summary(fit, se = "nid", covariance = TRUE)
x <- model.matrix(~ a + b + h, d)
case("a weighted quantile", list(formula = "y ~ a + b + h", method = "quantile", quantile = 0.8, weights = "w"),
  c(table(coef(fit), nid$cov, 116), list(metrics = list(df_residual = 116))), 1e-6, list(
  first("predict", list(interval = "confidence"),
        list(upper = unname(x %*% coef(fit) + qt(0.975, 116) * sqrt(diag(x %*% nid$cov %*% t(x))))[1:6])),
  first("evaluate", list(strict = TRUE), list(metrics = list(quantile_loss =
    weighted.mean(((d$y - x %*% coef(fit)) * (0.8 - (d$y < x %*% coef(fit))))[1:6], d$w[1:6]))))))
sums <- rowsum(d$w * (0.8 - (d$y - x %*% coef(fit) < -1e-9))[, 1] * x, d$firm)
case("a clustered quantile", list(formula = "y ~ a + b + h", method = "quantile", quantile = 0.8, weights = "w", cluster = "firm"),
  table(coef(fit), 12 / 11 * nid$Hinv %*% crossprod(sums) %*% nid$Hinv, 11), 1e-6)

fit <- huber(y ~ a + b + g, d, d$w)
case("weighted Huber", list(formula = "y ~ a + b + g", method = "huber", weights = "w"),
  c(table(coef(fit), vcov(fit), 113), list(metrics = list(residual_std_error = fit$s))))
fit <- rlm(y ~ a + b, d, acc = 1e-14, maxit = 1000)
case("Huber with hc1", list(formula = "y ~ a + b", method = "huber", covariance = "hc1"), table(coef(fit), sandwich(fit, adjust = TRUE), 117))
case("clustered Huber", list(formula = "y ~ a + b", method = "huber", cluster = "firm"), table(coef(fit), vcovCL(fit, d$firm), 11))
case("Huber with hac", list(formula = "y ~ a + b", method = "huber", covariance = "hac"), table(coef(fit), hac(fit, 4), 117))

# R fits each in plain units, where its absolute tolerances hold, and the answers are rescaled.
set.seed(11)
for (problem in seq_len(problems)) {
  n <- sample(30:70, 1)
  p <- data.frame(a = round(rnorm(n), 4), b = round(rexp(n), 4), g = sample(c("p", "q"), n, TRUE))
  p$y <- round(1 + p$a - p$b + rt(n, 2) * (1 + p$b), 4)
  quirk <- c("ties", "far targets", "a far row", "rare levels", "skew", "scales")[problem %% 6 + 1]
  if (quirk == "ties") p[-3] <- round(p[-3])
  if (quirk == "far targets") p$y[1:3] <- c(1e9, 1e6, -1e4)
  if (quirk == "a far row") p$a[1] <- 1e5
  if (quirk == "rare levels") p$g[1:4] <- c("r", "s", "s", "s")
  if (quirk == "skew") p$y <- p$y + 40 * (runif(n) < 0.2)
  units <- if (quirk == "scales") 10^sample(c(-60, -9, 9, 60), 2) else c(1, 1)
  to <- function(fit) c(1, 1 / units[1], rep(1, length(coef(fit)) - 2)) * units[2]
  sent <- list(formula = "y ~ a + b + g", data = as.list(transform(p, a = a * units[1], y = y * units[2])))
  tau <- sample(c(0.07, 0.26, 0.5, 0.73, 0.9), 1)
  fit <- rq(y ~ a + b + g, tau, p)
  # With ties the coefficients are not unique, and with a level of one row R has no errors.
  expect <- list(metrics = list(quantile_loss = fit$rho / n * units[2]))
  reach <- bandwidth.rq(tau, n)
  while (reach > min(tau, 1 - tau)) reach <- reach / 2
  is_unique <- function(tau) tryCatch(is.list(rq(y ~ a + b + g, tau, p)), warning = function(w) FALSE)
  if (!quirk %in% c("ties", "rare levels") && all(sapply(tau + c(-1, 0, 1) * reach, is_unique))) {
    nid <- tryCatch(summary(fit, se = "nid", covariance = TRUE)$cov, error = function(e) NULL)
    if (!is.null(nid)) expect$coefficients <- table(coef(fit) * to(fit), nid * outer(to(fit), to(fit)))$coefficients[1:2]
  }
  case(paste("quantile", problem, quirk), c(sent, method = "quantile", quantile = tau), expect, 1e-4)
  fit <- huber(y ~ a + b + g, p)
  case(paste("Huber", problem, quirk), c(sent, method = "huber"),
    list(coefficients = table(coef(fit) * to(fit), vcov(fit) * outer(to(fit), to(fit)))$coefficients[1:2]), 1e-6)
}
writeLines(toJSON(cases, auto_unbox = TRUE, digits = NA), file)
