# Writes tests/fixtures/questions.json: effects, tests, comparisons and profiles as R finds them.
# Run from the repository's root. It needs car, lmtest, sandwich, nnet, numDeriv, pROC and jsonlite.
suppressMessages({library(car); library(lmtest); library(sandwich); library(splines); library(MASS)})
set.seed(16)
n <- 160
d <- data.frame(
  x = round(rnorm(n), 2), z = round(runif(n, 0.5, 4), 2), flag = rbinom(n, 1, 0.4),
  g = sample(c("a", "b", "c", "d", "e"), n, TRUE), half = rep(c("east", "west"), n / 2),
  shop = rep(1:20, each = 8), w = sample(1:4, n, TRUE), hours = round(runif(n, 1, 3), 1)
)
score <- with(d, 0.6 * x + 0.5 * log(z) + 0.5 * flag + 0.4 * (g == "b") - 0.4)
d$y <- round(exp(score + rnorm(n, sd = 0.4)), 3)
d$won <- rbinom(n, 1, plogis(score))
d$visits <- rnbinom(n, mu = d$hours * exp(score), size = 3)
d$kind <- c("p", "q", "r")[1 + rbinom(n, 2, plogis(score))]
d$rare <- as.numeric(d$won == 1 & seq_len(n) %% 17 == 0)
tight <- glm.control(epsilon = 1e-14, maxit = 200)

cases <- list()
add <- function(name, route, fits, expect, options = NULL, tolerance = 1e-6) {
  cases[[name]] <<- list(route = route, fits = fits, options = options, expect = expect, tolerance = tolerance)
}
fit <- function(type, formula, ...) list(type = type, formula = formula, ...)
row <- function(estimate, error, df = Inf) list(
  estimate = estimate, std_error = error, p_value = 2 * pt(-abs(estimate / error), df),
  lower = estimate - qt(0.975, df) * error
)

# Effects, by numerical differentiation of `mean_at(coefficients, rows)`.
effects <- function(mean_at, b, V, features, rows = d, w = rep(1, nrow(rows)), df = Inf) {
  at <- function(b, name, value) { rows[[name]] <- value; weighted.mean(mean_at(b, rows), w) }
  judged <- function(f) { g <- numDeriv::grad(f, b, method.args = list(d = 0.01, eps = 0.01)); row(f(b), sqrt(drop(g %*% V %*% g)), df) }
  do.call(c, lapply(features, function(name) {
    v <- rows[[name]]
    if (is.character(v)) {
      lapply(sort(unique(d[[name]]))[-1], function(level) c(
        list(feature = name, level = level), judged(function(b) at(b, name, level) - at(b, name, min(d[[name]])))
      ))
    } else if (all(v %in% 0:1)) {
      list(c(list(feature = name, kind = "step"), judged(function(b) at(b, name, 1) - at(b, name, 0))))
    } else {
      list(c(list(feature = name, kind = "slope"), judged(function(b) (at(b, name, v + 1e-5) - at(b, name, v - 1e-5)) / 2e-5)))
    }
  }))
}
columns <- function(m, rows) {
  right <- delete.response(terms(m))
  suppressWarnings(model.matrix(right, model.frame(right, rows, xlev = m$xlevels)))
}
through <- function(m, inverse, offset = function(rows) 0) function(b, rows) inverse(drop(columns(m, rows) %*% b) + offset(rows))
add_effects <- function(name, request, m, inverse, features, V = vcov(m), ..., offset = function(rows) 0) {
  add(name, "effects", list(request), list(effects = effects(through(m, inverse, offset), coef(m), V, features, ...)), tolerance = 2e-5)
}
for (link in c("logit", "probit", "cauchit", "cloglog")) {
  f <- "won ~ x + log(z) * flag + g"
  m <- glm(as.formula(f), binomial(link), d, control = tight)
  add_effects(paste("effects under", link), fit("logistic", f, link = link), m, m$family$linkinv, c("x", "z", "flag", "g"))
}
f <- "y ~ poly(x, 3) + ns(z, 3) + x:z + I(sqrt(z) * flag) + g:z"
m <- lm(as.formula(f), d)
add_effects("effects of curved terms, clustered", fit("linear", f, cluster = "shop"), m, identity, c("x", "z", "flag", "g"), vcovCL(m, d$shop), df = 19)
m <- lm(log(y) ~ x + half, d, weights = w)
add_effects("effects undo a logarithm, weighted", fit("linear", "log(y) ~ x + half", weights = "w", covariance = "hc3"), m, exp, c("x", "half"), vcovHC(m), w = d$w, df = n - 3)
m <- glm(visits ~ x * half + offset(log(hours)), poisson, d, control = tight)
add_effects("effects on counts", fit("poisson", "visits ~ x * half", exposure = "hours"), m, exp, c("x", "half"), offset = function(rows) log(rows$hours))
m <- glm(y ~ z + flag, Gamma, d, control = tight)
add_effects("effects on amounts", fit("gamma", "y ~ z + flag", link = "inverse"), m, function(s) 1 / s, c("z", "flag"), df = n - 3)
m <- lm(y ~ x + I(x^2) + factor(shop), d)
add_effects("effects beside absorbed ones", fit("linear", "y ~ x + I(x^2) | shop"), m, identity, "x", df = m$df.residual)
m <- glm(won ~ flag * half + x, binomial, d, control = tight)
by_half <- lapply(c("east", "west"), function(half) c(
  list(by = list(half = half)), effects(through(m, plogis), coef(m), vcov(m), "flag", d[d$half == half, ])[[1]]
))
add("effects by subgroup", "effects", list(fit("logistic", "won ~ flag * half + x")), list(effects = by_half), list(by = "half", features = "flag"))
m <- nnet::multinom(kind ~ x + half, d, Hess = TRUE, reltol = 1e-15, maxit = 1000, trace = FALSE)
chance <- function(class) function(b, rows) { e <- exp(cbind(0, columns(m, rows) %*% matrix(b, 3))); e[, class] / rowSums(e) }
of_classes <- function(name) do.call(c, lapply(1:3, function(class) effects(chance(class), c(t(coef(m))), vcov(m), name)))
add("effects on classes", "effects", list(fit("multinomial", "kind ~ x + half")), list(effects = c(of_classes("x"), of_classes("half"))), tolerance = 1e-4)
b <- c(t(coef(m))); L <- c(0, 1, 0, 0, -1, 0)
add("a contrast of classes", "test", list(fit("multinomial", "kind ~ x + half")), list(estimates = list(row(sum(L * b), sqrt(drop(L %*% vcov(m) %*% L))))), list(hypotheses = I("q:x = r:x")), 1e-4)
exact <- nls.control(tol = 1e-8, maxiter = 500)
curve <- nls(y ~ a * z^p * exp(k * x + s * flag), d, list(a = 1, p = 0.5, k = 0.5, s = 0), control = exact)
power <- fit("nonlinear", "y ~ a * z^p * exp(k * x + s * flag)", start = list(a = 1, p = 0.5, k = 0.5, s = 0))
add("effects of a curve", "effects", list(power), list(effects = effects(
  function(b, rows) with(rows, b[1] * z^b[2] * exp(b[3] * x + b[4] * flag)), coef(curve), vcov(curve), c("z", "x", "flag"), df = n - 4
)), tolerance = 1e-4)

# Hypotheses.
contrasts <- function(m, L, right, V, df) {
  values <- drop(L %*% coef(m)) - right
  joint <- linearHypothesis(m, L, right, vcov. = V, test = "Chisq")$Chisq[2]
  q <- nrow(L)
  list(
    estimates = lapply(seq_len(q), function(i) row(values[i], sqrt(drop(L[i, ] %*% V %*% L[i, ])), df)),
    joint = list(statistic = if (is.finite(df)) joint / q else joint, df = q, p_value = pf(joint / q, q, df, lower.tail = FALSE))
  )
}
L <- rbind(c(1, 2, 0, 0, 0, 0, 0), c(0, 0, -1, 0.5, 0.5, 0, 0))
written <- list(hypotheses = c("(Intercept) + x * 2 = 1", "(g[b] + `g[c]`) / 2 == I(z / 2) - 0.25"))
m <- lm(y ~ x + I(z / 2) + g, d)
add("clustered hypotheses", "test", list(fit("linear", "y ~ x + I(z/2) + g", cluster = "shop")), contrasts(m, L, c(1, -0.25), vcovCL(m, d$shop), 19), written)
m <- glm(won ~ x + I(z / 2) + g, binomial, d, control = tight)
add("logistic hypotheses", "test", list(fit("logistic", "won ~ x + I(z/2) + g")), contrasts(m, L, c(1, -0.25), vcov(m), Inf), written)

# Nested models.
tests <- function(test, statistic, df, p) list(tests = lapply(seq_along(p)[-1], function(i) list(test = test, statistic = statistic[i], df = abs(df[i]), p_value = p[i])))
nested <- function(name, type, formulas, model, test, ...) {
  table <- do.call(anova, c(lapply(formulas, function(f) model(as.formula(f))), if (type != "linear") list(test = test)))
  statistic <- if (test == "F") table$F else abs(table$Deviance)
  add(name, "nested", lapply(formulas, function(f) fit(type, f, ...)), tests(if (test == "F") "F" else "likelihood_ratio", statistic, table$Df, table[[ncol(table)]]))
}
nested("three nested lines", "linear", list("y ~ z", "y ~ ns(z, 3)", "y ~ ns(z, 3) + 0 + g"), function(f) lm(f, d), "F")
nested("a number within its levels", "linear", list("y ~ w + I(x + z)", "y ~ factor(w) + x + z"), function(f) lm(f, d), "F")
nested("the larger first", "logistic", list("won ~ x * g", "won ~ x"), function(f) glm(f, binomial, d, control = tight), "LRT")
nested("nested amounts", "gamma", list("y ~ x", "y ~ x + g"), function(f) glm(f, Gamma("log"), d, control = tight), "F")
table <- anova(glm.nb(visits ~ x, d, control = glm.control(1e-12, 100)), glm.nb(visits ~ x + g, d, control = glm.control(1e-12, 100)))
add("nested negative binomials", "nested", list(fit("negative_binomial", "visits ~ x"), fit("negative_binomial", "visits ~ x + g")), tests("likelihood_ratio", table$`LR stat.`, table$`   df`, table$`Pr(Chi)`), tolerance = 1e-5)
table <- anova(lm(y ~ x + half, d), lm(y ~ x + factor(shop) + half, d))
add("are absorbed effects needed", "nested", list(fit("linear", "y ~ x + half"), fit("linear", "y ~ x | shop + half")), tests("F", table$F, table$Df, table$`Pr(>F)`))
table <- waldtest(lm(y ~ x, d), lm(y ~ x + I(x^2) + I(x^3) + flag, d), vcov = vcovHC)
add("nested with robust errors", "nested", lapply(list("y ~ x", "y ~ poly(x, 3) + flag"), function(f) fit("linear", f, covariance = "hc3")), tests("wald", table$F, table$Df, table$`Pr(>F)`))
table <- anova(nls(y ~ a * z * exp(k * x), d, list(a = 1, k = 0.5), control = exact), curve)
add("nested curves", "nested", list(fit("nonlinear", "y ~ a * z * exp(k * x)", start = list(a = 1, k = 0.5)), power), tests("F", table$`F value`, table$Df, table$`Pr(>F)`))

# Paired differences.
paired <- function(parts) row(mean(parts), sd(parts) / sqrt(length(parts)), length(parts) - 1)
first <- fitted(glm(won ~ w, binomial, d, control = tight)); second <- fitted(glm(won ~ x + flag, binomial, d, control = tight))
loss <- function(p) -log(ifelse(d$won == 1, p, 1 - p))
delong <- pROC::roc.test(pROC::roc(d$won, round(second, 12), quiet = TRUE), pROC::roc(d$won, round(first, 12), quiet = TRUE))
gain <- unname(-diff(delong$estimate))
two <- list(fit("logistic", "won ~ w"), fit("logistic", "won ~ x + flag"))
none <- setNames(list(), character())
add("paired classifiers", "holdout", two, list(models = list(none, list(differences = list(
  log_loss = paired(loss(second) - loss(first)), brier_score = paired((second - d$won)^2 - (first - d$won)^2),
  accuracy = paired(((second > 0.5) == d$won) - ((first > 0.5) == d$won)), auc = row(gain, gain / unname(delong$statistic))
)))))
add("paired by cluster", "holdout", two, list(models = list(none, list(differences = list(
  log_loss = paired(tapply(loss(second) - loss(first), d$shop, mean))
)))), list(cluster = "shop"))
first <- d$y - fitted(lm(y ~ x, d)); second <- d$y - exp(fitted(lm(log(y) ~ x + z, d)))
moments <- cbind(first^2, second^2, (d$y - mean(d$y))^2)
delta <- function(f) { g <- numDeriv::grad(f, colMeans(moments)); row(f(colMeans(moments)), sqrt(drop(g %*% cov(moments) %*% g) / n), n - 1) }
add("paired on the target's own scale", "holdout", list(fit("linear", "y ~ x"), fit("linear", "log(y) ~ x + z")), list(models = list(none, list(differences = list(
  mae = paired(abs(second) - abs(first)), rmse = delta(function(m) sqrt(m[2]) - sqrt(m[1])), r_squared = delta(function(m) (m[1] - m[2]) / m[3])
)))))
first <- d$y - fitted(lm(y ~ x, d)); second <- d$y - fitted(lm(y ~ x * half, d))
add("a fit for each group against one for all", "holdout", list(fit("linear", "y ~ x"), fit("linear", "y ~ x", by = "half")), list(models = list(none, list(differences = list(mae = paired(abs(second) - abs(first)))))))

# Profiles, by brute force: a general optimiser inside a search for roots.
profiles <- function(loss, start, df = Inf) {
  least <- function(f, from) {
    at <- optim(from, f, method = "BFGS", control = list(reltol = 1e-15, maxit = 2000, ndeps = rep(1e-5, length(from))))
    list(par = at$par, value = at$value)
  }
  top <- least(loss, start)
  lapply(seq_along(start), function(j) {
    root <- function(value) sqrt(max(0, 2 * (least(function(b) loss(append(b, value, j - 1)), top$par[-j])$value - top$value)))
    limit <- function(side) top$par[j] + side * uniroot(function(t) root(top$par[j] + side * t) - qt(0.975, df), c(0, 0.3), extendInt = "upX", tol = 1e-10)$root
    list(lower = unname(limit(-1)), upper = unname(limit(1)), p_value = 2 * pt(-root(0), df), interval = "profile")
  })
}
add_profile <- function(name, type, formula, family, ..., penalised = FALSE) {
  m <- suppressWarnings(glm(as.formula(formula), family, d, control = tight))
  X <- model.matrix(m); scale <- summary(m)$dispersion
  loss <- function(b) {
    score <- drop(X %*% b); mean <- family$linkinv(score)
    penalty <- if (penalised) determinant(crossprod(X * family$mu.eta(score) / sqrt(family$variance(mean))))$modulus[1] else 0
    (sum(family$dev.resids(m$y, mean, 1)) / scale - penalty) / 2
  }
  expect <- profiles(loss, if (penalised) 0 * coef(m) else coef(m), if (scale == 1) Inf else m$df.residual)
  add(name, "fit", list(fit(type, formula, intervals = "profile", ...)), list(coefficients = expect), tolerance = 2e-5)
}
add_profile("a probit's profile", "logistic", "won ~ x + z", binomial("probit"), link = "probit")
add_profile("a count's profile", "poisson", "visits ~ x + flag", poisson())
add_profile("an amount's profile", "gamma", "y ~ x + z", Gamma("log"))
add_profile("a separated profile", "logistic", "won ~ x + rare", binomial(), penalised = TRUE)
X <- model.matrix(~x, d)
loss <- function(b) { s <- cbind(0, X %*% matrix(b, 2)); sum(log(rowSums(exp(s))) - s[cbind(1:n, match(d$kind, c("p", "q", "r")))]) }
add("the profile of classes", "fit", list(fit("multinomial", "kind ~ x", intervals = "profile")), list(coefficients = profiles(loss, numeric(4))), tolerance = 2e-5)

json <- jsonlite::toJSON(list(data = as.list(d), cases = cases), auto_unbox = TRUE, digits = I(11), null = "null")
writeLines(gsub('("[a-z\' ,]+":\\{"route")', "\n\\1", json), "tests/fixtures/questions.json")
