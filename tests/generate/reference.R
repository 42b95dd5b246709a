# Simulates a table, and records what R says of it for each kind of fit.
#
#   Rscript tests/generate/reference.R
#
# Needs the packages sandwich, glmnet, brglm2, car, nnet, quantreg, MASS and jsonlite.
suppressMessages({ library(sandwich); library(glmnet); library(brglm2); library(jsonlite) })
options(warn = -1)
set.seed(7)
folder <- "tests/fixtures/reference"

n <- 120
d <- data.frame(
  a = round(rnorm(n, 50, 10), 2), b = round(rexp(n) + 0.2, 3), c = round(runif(n, -1, 1), 3),
  g = sample(c("east", "north", "south", "west", "zenith"), n, TRUE), h = sample(c("no", "yes"), n, TRUE),
  k = sample(c(2, 10, 33), n, TRUE), w = round(runif(n, 0.5, 3), 2), f = sample(1:3, n, TRUE),
  s = round(runif(n, 0.5, 2), 2), o = round(rnorm(n, 0, 0.5), 2), firm = rep(1:12, 10), part = rep(1:4, each = 30))
d$y <- round(20 + 0.3 * d$a + 2 * d$b + 3 * (d$h == "yes") + rnorm(12)[d$firm] + rnorm(n) * (1 + d$b), 3)
d$z <- rbinom(n, 1, plogis(0.08 * (d$a - 50) + d$c - 0.5 * (d$h == "yes")))
d$m <- c("low", "mid", "top")[cut(0.1 * d$a + d$c + rlogis(n), c(-Inf, 4.2, 5.8, Inf), labels = FALSE)]
d$cut <- as.integer(d$a / 10 + 2 * d$c > 5)
d$pure <- ifelse(d$g == "west", 1, d$z)
d$tier <- ifelse(d$a + 10 * d$c > 58, "top", ifelse(d$z == 1, "mid", "low"))
d$gap <- replace(d$b, sample(n, 15), NA)
write.csv(d, file.path(folder, "table.csv"), row.names = FALSE, quote = FALSE)
first <- d[1:6, ]
tight <- glm.control(epsilon = 1e-14, maxit = 500)

cases <- list()
case <- function(name, options, expect, tolerance = 1e-9, then = list()) {
  cases[[name]] <<- list(options = options, expect = expect, tolerance = tolerance, then = then)
}
step <- function(route, options, expect, rows = 6) list(route = route, options = options, rows = rows, expect = expect)
none <- setNames(list(), character())

table <- function(estimate, covariance, df = Inf, level = 0.95) {
  error <- sqrt(diag(covariance))
  reach <- qt((1 + level) / 2, df) * error
  data.frame(estimate, std_error = error, statistic = estimate / error, p_value = 2 * pt(-abs(estimate / error), df),
             lower = estimate - reach, upper = estimate + reach, row.names = NULL)
}
estimates <- function(values) list(coefficients = data.frame(estimate = as.numeric(values)))
linear <- function(fit) {
  s <- summary(fit)
  list(coefficients = table(coef(fit), vcov(fit), fit$df.residual), metrics = list(
    r_squared = s$r.squared, adjusted_r_squared = s$adj.r.squared, residual_std_error = s$sigma,
    df_residual = fit$df.residual, f_statistic = s$fstatistic[[1]],
    f_p_value = pf(s$fstatistic[[1]], s$fstatistic[[2]], s$fstatistic[[3]], lower.tail = FALSE),
    log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit)))
}
binary <- function(formula, link = "logit", data = d, ...) {
  fit <- glm(formula, binomial(link), data, control = tight, ...)
  # R's covariance is that of the step before the last, so it takes one more.
  glm(formula, binomial(link), data, control = tight, start = coef(fit), ...)
}
logistic <- function(fit) list(coefficients = table(coef(fit), vcov(fit)),
  metrics = list(deviance = deviance(fit), null_deviance = fit$null.deviance))

for (text in c("y ~ a * h + g", "y ~ g:h", "y ~ a:g", "y ~ 0 + a + g + h", "y ~ g / a", "y ~ (a + b + h)^2 - a:b",
               "y ~ h * g * c - h:g", "y ~ a + a:h:g - 1", "y ~ poly(a, 3) * h", "y ~ poly(c, 2):g + factor(k)",
               "log(y) ~ sqrt(b) + I(a^2 / 100 - c) + exp(c) + abs(c) + sin(a):cos(b)", "y ~ poly(a, 2) + gap",
               "y ~ c:(a + b) + h:c + 1")) {
  case(text, list(type = "linear", formula = text), estimates(coef(lm(as.formula(text), d))))
}

fit <- lm(y ~ a + b + g, d)
tests <- car::Anova(fit)["g", ]
interval <- function(fit, kind, ...) {
  ends <- unname(predict(fit, first, interval = kind, level = 0.9, ...))
  list(predictions = ends[, 1], lower = ends[, 2], upper = ends[, 3])
}
influence <- function(fit) list(residuals = unname(residuals(fit))[1:6], leverage = unname(hatvalues(fit))[1:6],
                                cooks_distance = unname(cooks.distance(fit))[1:6])
case("least squares", list(type = "linear", formula = "y ~ a + b + g", include = "covariance_matrix"),
  c(linear(fit), list(covariance_matrix = unname(vcov(fit)),
    term_tests = data.frame(term = "g", df = 4, statistic = tests$F, p_value = tests$`Pr(>F)`))),
  then = list(step("predict", list(interval = "confidence", confidence = 0.9), interval(fit, "confidence")),
              step("predict", list(interval = "prediction", confidence = 0.9), interval(fit, "prediction")),
              step("diagnose", none, influence(fit))))
case("variance inflation", list(type = "linear", formula = "y ~ a + I(a^2) + b"),
  list(coefficients = data.frame(vif = c(NA, unname(car::vif(lm(y ~ a + I(a^2) + b, d)))))))
fit <- lm(log(y) ~ a + h, d)
case("a log target", list(type = "linear", formula = "log(y) ~ a + h"), linear(fit), then = list(
  step("predict", list(interval = "prediction", confidence = 0.9), lapply(interval(fit, "prediction"), exp))))
fit <- lm(y ~ a + g, d, weights = w)
case("weights", list(type = "linear", formula = "y ~ a + g", weights = "w"), linear(fit), then = list(
  step("predict", list(interval = "prediction", confidence = 0.9), interval(fit, "prediction", weights = first$w)),
  step("diagnose", none, influence(fit))))
case("an offset", list(type = "linear", formula = "y ~ a", offset = "o"),
  linear(lm(y ~ a, d, offset = o))["coefficients"],
  then = list(step("predict", none, list(predictions = unname(fitted(lm(y ~ a, d, offset = o)))[1:6]))))
case("a reference level", list(type = "linear", formula = "y ~ g", reference = "g:south"),
  linear(lm(y ~ relevel(factor(g), "south"), d)))
case("imputation", list(type = "linear", formula = "y ~ log(gap)", missing = "impute"),
  linear(lm(y ~ log(replace(gap, is.na(gap), median(gap, na.rm = TRUE))), d)))
fit <- lm(y ~ a + b, d, weights = 1 / s^2)
case("known sigma", list(type = "linear", formula = "y ~ a + b", sigma = "s"), list(
  coefficients = table(coef(fit), summary(fit)$cov.unscaled), metrics = list(chi_squared = deviance(fit),
  chi_squared_p_value = pchisq(deviance(fit), n - 3, lower.tail = FALSE),
  log_likelihood = sum(dnorm(d$y, fitted(fit), d$s, log = TRUE)))))

fit <- lm(y ~ a + b + g, d, weights = w)
logit <- binary(z ~ a + c + g)
for (type in c("HC0", "HC1", "HC2", "HC3")) {
  covariance <- vcovHC(fit, type)
  slopes <- coef(fit)[-1]
  case(paste("linear", type), list(type = "linear", formula = "y ~ a + b + g", weights = "w", covariance = tolower(type)),
    list(coefficients = table(coef(fit), covariance, fit$df.residual),
         metrics = list(f_statistic = c(slopes %*% solve(covariance[-1, -1], slopes)) / 6)),
    then = list(step("diagnose", none, influence(fit))))
  case(paste("logistic", type), list(type = "logistic", formula = "z ~ a + c + g", covariance = tolower(type)),
    list(coefficients = table(coef(logit), vcovHC(logit, type))), 1e-7)
}
case("linear clusters", list(type = "linear", formula = "y ~ a + b + g", weights = "w", cluster = "firm"),
  list(coefficients = table(coef(fit), vcovCL(fit, ~firm), 11)))
case("fewer clusters than terms", list(type = "linear", formula = "y ~ a + b + g", weights = "w", cluster = "part"),
  list(coefficients = table(coef(fit), vcovCL(fit, ~part), 3), metrics = list(f_statistic = NA)), 1e-7)
case("logistic clusters", list(type = "logistic", formula = "z ~ a + c + g", cluster = "firm"),
  list(coefficients = table(coef(logit), vcovCL(logit, cluster = d$firm))), 1e-7)

for (link in c("logit", "probit", "cauchit", "cloglog")) {
  fit <- binary(z ~ a + c + g, link)
  score <- predict(fit, first, se.fit = TRUE)
  end <- function(side) unname(fit$family$linkinv(score$fit + side * qnorm(0.975) * score$se.fit))
  case(link, list(type = "logistic", formula = "z ~ a + c + g", link = link), logistic(fit), 2e-5, list(
    step("predict", list(interval = "confidence"), list(probabilities = end(0), lower = end(-1), upper = end(1))),
    step("diagnose", none, influence(fit))))
  fit <- glm(pure ~ a + g, binomial(link), d, method = "brglmFit", type = "MPL_Jeffreys", epsilon = 1e-12, maxit = 2000, slowit = 0.5)
  case(paste("quasi-complete separation,", link), list(type = "logistic", formula = "pure ~ a + g", link = link, intervals = "wald"),
    list(method = "firth", coefficients = table(coef(fit), vcov(fit)), metrics = list(log_likelihood = c(logLik(fit)))), 1e-7)
}
tests <- car::Anova(logit, test.statistic = "Wald")["g", ]
case("a Wald test", list(type = "logistic", formula = "z ~ a + c + g"), list(metrics = list(aic = AIC(logit), bic = BIC(logit)),
  term_tests = data.frame(term = "g", df = 4, statistic = tests$Chisq, p_value = tests$`Pr(>Chisq)`)))
case("logistic weights and offset", list(type = "logistic", formula = "z ~ a + h", weights = "w", offset = "o"),
  logistic(glm(z ~ a + h, binomial, d, weights = w, offset = o, control = tight)), 1e-6)
case("logistic without an intercept", list(type = "logistic", formula = "z ~ 0 + c + g"), logistic(binary(z ~ 0 + c + g)), 1e-8)
fit <- glm(cut ~ a + c, binomial, d, method = "brglmFit", epsilon = 1e-12, maxit = 5000, slowit = 0.5)
case("complete separation", list(type = "logistic", formula = "cut ~ a + c", intervals = "wald"),
  list(method = "firth", coefficients = table(coef(fit), vcov(fit))), 1e-7)

fit <- nnet::multinom(m ~ c + g, d, weights = w, reltol = 1e-16, abstol = 0, maxit = 2000, trace = FALSE, Hess = TRUE)
case("multinomial", list(type = "multinomial", formula = "m ~ c + g", weights = "w"),
  list(coefficients = table(c(t(coef(fit))), vcov(fit))[1:2], metrics = list(deviance = deviance(fit))), 1e-4,
  list(step("predict", none, list(probabilities = unname(fitted(fit)[1:6, ]), predictions = as.character(predict(fit, first))))))
fit <- brmultinom(factor(tier) ~ a + c, d, epsilon = 1e-11, maxit = 5000, slowit = 0.5)
case("multinomial separation", list(type = "multinomial", formula = "tier ~ a + c"),
  list(method = "firth", coefficients = table(c(t(coef(fit))), vcov(fit))[1:2]), 1e-6)

x <- model.matrix(~ a + b + c + g, d)[, -1]
net <- function(response, family, alpha, ratio, rows = 1:n, ...) {
  # glmnet scales a Gaussian response, which weakens the ridge part by its standard deviation.
  unit <- if (family == "gaussian") sqrt(cov.wt(cbind(response[rows]), d$w[rows], method = "ML")$cov[1]) else 1
  lasso <- alpha * ratio
  ridge <- alpha * (1 - ratio) * unit
  glmnet(x[rows, ], response[rows], family, d$w[rows], alpha = lasso / (lasso + ridge), lambda = lasso + ridge, thresh = 1e-22, maxit = 1e7, ...)
}
for (ratio in c(0, 0.3, 1)) for (standardize in c(TRUE, FALSE)) {
  options <- list(weights = "w", penalty = "elastic_net", l1_ratio = ratio, standardize = standardize)
  case(paste("linear net", ratio, standardize), c(list(type = "linear", formula = "y ~ a + b + c + g", alpha = 0.2), options),
    estimates(coef(net(d$y, "gaussian", 0.2, ratio, standardize = standardize))), 1e-6)
  case(paste("logistic net", ratio, standardize), c(list(type = "logistic", formula = "z ~ a + b + c + g", alpha = 0.03), options),
    estimates(coef(net(d$z, "binomial", 0.03, ratio, standardize = standardize))), 1e-6)
}
for (family in c("gaussian", "binomial")) {
  target <- if (family == "gaussian") "y" else "z"
  largest <- glmnet(x, d[[target]], family, d$w)$lambda[1]
  search <- cv.glmnet(x, d[[target]], d$w, family = family, lambda = largest * 1e-4^(0:99 / 99), foldid = d$part, thresh = 1e-18)
  case(paste("chosen alpha,", family), list(type = if (family == "gaussian") "linear" else "logistic",
    formula = paste(target, "~ a + b + c + g"), weights = "w", penalty = "lasso", fold_column = "part"),
    c(estimates(coef(search, "lambda.min")), list(alpha = search$lambda.min)), 1e-5)
}
held_out <- unsplit(lapply(1:4, function(part) {
  fill <- median(d$gap[d$part != part], na.rm = TRUE)
  filled <- transform(d, gap = replace(gap, is.na(gap), fill))
  predict(lm(y ~ gap + g, filled[d$part != part, ]), filled[d$part == part, ])
}), d$part)
case("folds impute for themselves", list(type = "linear", formula = "y ~ gap + g", missing = "impute", fold_column = "part"),
  list(cross_validation = list(metrics = list(rmse = sqrt(mean((d$y - held_out)^2)), mae = mean(abs(d$y - held_out))))))

case("least absolute deviations", list(type = "linear", formula = "y ~ a + b + g", method = "least_absolute", weights = "w"),
  estimates(coef(quantreg::rq(y ~ a + b + g, data = d, weights = w))))
normal <- prcomp(d[c("a", "b", "y")])$rotation[, 3]
slopes <- -normal[1:2] / normal[3]
case("a perpendicular plane", list(type = "linear", formula = "y ~ a + b", method = "perpendicular"),
  estimates(c(mean(d$y) - sum(slopes * colMeans(d[c("a", "b")])), slopes)))
errors <- outer(1:12, 1:12, function(i, j) 0.6^abs(i - j) * d$s[i] * d$s[j])
fit <- MASS::lm.gls(y ~ a + b, d[1:12, ], W = errors, inverse = TRUE)
design <- model.matrix(~ a + b, d[1:12, ])
residual <- d$y[1:12] - design %*% coef(fit)
chi_squared <- c(t(residual) %*% solve(errors, residual))
case("correlated errors", list(type = "linear", formula = "y ~ a + b", error_covariance = errors), list(
  coefficients = table(coef(fit), solve(t(design) %*% solve(errors, design))), metrics = list(chi_squared = chi_squared,
  log_likelihood = -(12 * log(2 * pi) + c(determinant(errors)$modulus) + chi_squared) / 2)))
cases[["correlated errors"]]$rows <- 12

fit <- lm(y ~ a, d)
end <- function(y, side, range) uniroot(function(a) predict(fit, data.frame(a), interval = "prediction")[, side] - y, range, tol = 1e-13)$root
case("inverse prediction", list(type = "linear", formula = "y ~ a"), none, then = list(step("invert", none, list(
  x = unname((first$y - coef(fit)[1]) / coef(fit)[2]),
  lower = sapply(first$y, end, "upr", c(-500, 500)), upper = sapply(first$y, end, "lwr", c(-500, 500))))))

lines <- sapply(cases, toJSON, auto_unbox = TRUE, digits = I(13), na = "null")
writeLines(c("{", paste0('"', names(cases), '":', lines, c(rep(",", length(cases) - 1), "")), "}"), file.path(folder, "cases.json"))
