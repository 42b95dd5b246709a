# Records what R says of splines, formula functions, computed weights and nonlinear fits.
#
#   Rscript tests/generate/curves.R
#
# Needs the packages sandwich and jsonlite.
suppressMessages({ library(splines); library(sandwich); library(jsonlite) })
options(warn = -1)
set.seed(11)

n <- 48
d <- data.frame(
  x = round(runif(n, 0.5, 10), 2), u = round(rnorm(n), 2), dose = rep(c(0, 0.1, 0.3, 1, 3, 10, 30, 100), 6),
  g = sample(c("east", "north", "west"), n, TRUE), w = round(runif(n, 0.5, 3), 2), f = sample(1:3, n, TRUE),
  firm = rep(1:6, each = 8), part = rep(1:3, 16))
d$y <- round((20 + 4 * (d$g == "north")) * d$x / (2 + d$x) + rnorm(n, 0, 0.5), 3)
d$signal <- round(3 * d$x * (1 + rnorm(n, 0, 0.03)) + 0.2, 3)
d$live <- round(10 + 90 / (1 + (2 / d$dose)^-1.3) + rnorm(n, 0, 2), 2)
d$heat <- round(20 + 70 * exp(-0.4 * d$x) + rnorm(n), 2)
d$gap <- replace(d$u, c(3, 9, 20), NA)
new <- transform(d[1:5, ], x = c(0.1, 0.9, 4, 9.5, 12))

cases <- list()
case <- function(name, options, expect, tolerance, then = list()) {
  cases[[name]] <<- list(options = options, expect = expect, tolerance = tolerance, then = then)
}
step <- function(route, request, expect) list(route = route, request = request, expect = expect)
rows <- function(estimate, covariance) {
  list(coefficients = data.frame(estimate = unname(estimate), std_error = unname(sqrt(diag(covariance)))))
}

linear <- function(formula, undo = identity, options = list(), fit = lm(as.formula(formula), d)) {
  case(paste(c(formula, names(options)), collapse = ", "), c(list(type = "linear", formula = formula), options),
       rows(coef(fit), vcov(fit)), 1e-8,
       list(step("predict", list(data = new), list(predictions = unname(undo(predict(fit, new)))))))
}
for (df in 1:5) linear(sprintf("y ~ ns(x, %d)", df))
linear("y ~ bs(x) + gap")
linear("y ~ bs(x, df = 6) + ns(gap, 3)")
linear("y ~ bs(x, 4, degree = 1)")
linear("y ~ bs(x, knots = c(6, 3, 3), degree = 2)")
linear("y ~ ns(log(x), knots = 1) * g")
linear("y ~ ns(x, 4, Boundary.knots = c(1, 9))")
linear("y ~ ns(x, 3) + scale(u)", options = list(frequency = "f"), fit = lm(y ~ ns(x, 3) + scale(u), d[rep(1:n, d$f), ]))
linear("log1p(y) ~ log1p(x) + tan(u / 3) + as.factor(f)", expm1)
linear("log10(y) ~ log2(x) + atan(u) + pmin(x, 5, 4 * w)", function(score) 10^score)
linear("log2(y) ~ log10(x) + tanh(u) + pmax(x - 5, 0) + sin(2 * pi * x)", function(score) 2^score)
linear("y ~ I(x > 3 & !u <= 0 | f == 2) + I(g == 'north') + I(x * (g != \"east\")) + I(f >= 3)")
linear("y ~ u", options = list(offset = "2 * log(x)"), fit = lm(y ~ u + offset(2 * log(x)), d))

# Every x whose interval holds y, where the weight is that of the x itself.
fit <- lm(signal ~ x, d, weights = 1 / x^2)
band <- function(x) predict(fit, data.frame(x), interval = "prediction", weights = 1 / x^2)
solved <- function(band, side, targets, range) {
  sapply(targets, function(y) uniroot(function(x) band(x)[, side] - y, range, tol = 1e-13)$root)
}
inverted <- function(band, targets, range, sides = c(3, 2)) step("invert", list(y = targets), list(
  x = solved(band, 1, targets, range), lower = solved(band, sides[1], targets, range), upper = solved(band, sides[2], targets, range)))
case("weights of 1/x^2", list(type = "linear", formula = "signal ~ x", weights = "1/x^2"), rows(coef(fit), vcov(fit)), 1e-9, list(
  step("predict", list(data = new["x"], interval = "prediction"), list(lower = unname(band(new$x)[, 2]))),
  inverted(band, c(4, 25), c(0.1, 20))))
fit <- lm(signal ~ x, d, weights = 1 / signal^2)
case("weights of 1/y^2", list(type = "linear", formula = "signal ~ x", weights = "1/signal^2"), rows(coef(fit), vcov(fit)), 1e-9, list(
  step("predict", list(data = new["x"], interval = "prediction"),
       list(upper = unname(predict(fit, new, interval = "prediction", weights = 1 / predict(fit, new)^2)[, 3])))))
fit <- lm(y ~ x + offset(3 * sqrt(x)), d)
case("an offset of x", list(type = "linear", formula = "y ~ x", offset = "3*sqrt(x)"), rows(coef(fit), vcov(fit)), 1e-9,
     list(inverted(function(x) predict(fit, data.frame(x), interval = "prediction"), c(12, 15), c(0.01, 30))))

tight <- nls.control(maxiter = 500, tol = 1e-8, nDcentral = TRUE, warnOnly = TRUE)
curve <- function(name, options, fit, covariance = vcov(fit), more = list(), then = list()) {
  case(name, c(list(type = "nonlinear"), options), c(rows(coef(fit), covariance), more), 1e-6, then)
}
menten <- function(data = d, ...) do.call(nls, list(y ~ vmax * x / (km + x), data, list(vmax = 20, km = 2), tight, ...))
named <- list(curve = "michaelis_menten", target = "y", features = "x")
fit <- menten()
gradient <- function(x) with(as.list(coef(fit)), cbind(x / (km + x), -vmax * x / (km + x)^2))
delta <- function(x, noise = sigma(fit)) {
  reach <- qt(0.975, n - 2) * sqrt(rowSums(gradient(x) %*% vcov(fit) * gradient(x)) + noise^2)
  as.vector(predict(fit, data.frame(x))) + cbind(0, -reach, reach)
}
tangent <- lm(residuals(fit) ~ 0 + gradient(d$x))
curve("Michaelis and Menten", named, fit, more = list(metrics = list(
  residual_std_error = sigma(fit), df_residual = n - 2, log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
  r_squared = 1 - deviance(fit) / sum((d$y - mean(d$y))^2), durbin_watson = sum(diff(residuals(fit))^2) / deviance(fit))), then = list(
  step("predict", list(data = new, interval = "confidence"), list(predictions = delta(new$x)[, 1], lower = delta(new$x, 0)[, 2])),
  step("predict", list(data = new, interval = "prediction"), list(upper = delta(new$x)[, 3])),
  step("evaluate", list(data = new), list(metrics = list(rmse = sqrt(mean((new$y - predict(fit, new))^2))))),
  step("diagnose", list(data = d[1:5, ]), list(residuals = residuals(fit)[1:5], leverage = unname(hatvalues(tangent)[1:5]),
                                               cooks_distance = unname(cooks.distance(tangent)[1:5]))),
  inverted(delta, c(8, 13), c(0.01, 100))))
curve("hc0", c(named, covariance = "hc0"), fit, sandwich(fit))
curve("hc3", c(named, covariance = "hc3"), fit, vcovHC(tangent, "HC3"))
curve("clusters", c(named, cluster = "firm"), fit, vcovCL(tangent, d$firm, "HC1"))
curve("Newey and West", c(named, covariance = "hac", lags = 2), fit, NeweyWest(tangent, 2, prewhite = FALSE, adjust = TRUE))
errors <- unlist(lapply(1:3, function(part) with(d[d$part == part, ], y - predict(menten(d[d$part != part, ]), data.frame(x)))))
curve("folds", c(named, fold_column = "part"), fit, more = list(cross_validation = list(metrics = list(rmse = sqrt(mean(errors^2))))))
curve("weights", c(named, weights = "w"), menten(weights = d$w))
curve("frequency", c(named, frequency = "f"), menten(d[rep(1:n, d$f), ]))
fit <- menten(weights = 1 / (0.2 + 0.1 * d$x)^2)
curve("sigma", c(named, sigma = "0.2 + 0.1 * x"), fit, summary(fit)$cov.unscaled, list(metrics = list(chi_squared = deviance(fit))))
fit <- menten(algorithm = "port", upper = c(Inf, 2.001), lower = c(-Inf, 1.999))
curve("a bound", c(named, list(bounds = list(km = c(1.999, 2.001)))), fit, more = list(warnings = list(list(code = "at_bound"))))

curve("a falling logistic curve", list(curve = "logistic4", target = "live", features = "dose"),
      nls(live ~ bottom + (top - bottom) / (1 + (ec50 / dose)^hill), d, list(bottom = 10, top = 100, ec50 = 2, hill = -1), tight))
curve("an exponential", list(curve = "exponential", target = "heat", features = "x"),
      nls(heat ~ asymptote + (initial - asymptote) * exp(-rate * x), d, list(initial = 90, asymptote = 20, rate = 0.4), tight))
own <- function(formula, start, given = start) {
  curve(formula, list(formula = formula, start = given), nls(as.formula(formula), d, start, tight))
}
own("y ~ (v + extra * (g == 'north')) * x / (k + x) + b * gap", list(v = 20, extra = 4, k = 2, b = 0.1), c("v", "extra", "k", "b"))
own("log(signal) ~ log(a + b * x)", list(a = 0.2, b = 3))
# Between them, these have every function's derivative.
own("y ~ a * tanh(b * x) + sin(c * u) + cos(e + u)", list(a = 17, b = 0.3, c = 0.1, e = 1.5))
own("y ~ a * atan(x / b) + tan(c * u / 9)", list(a = 13, b = 2, c = 0.1))
own("y ~ a * log1p(b * x)", list(a = 5, b = 3))
own("y ~ a * log10(b + x)", list(a = 18, b = 2))
own("heat ~ a - 15 * log2(b + x)", list(a = 68, b = 0.1))
own("heat ~ 20 + abs(-a / sqrt(b + x)^3)", list(a = 300, b = 2))
own("y ~ a + b * pmin(x, c) + pmax(e * x, 0)", list(a = 4, b = 3, c = 3.3, e = 0.6))
own("heat ~ a + b * r^x", list(a = 20, b = 70, r = 0.7), c("a", "b", "r"))

lines <- sapply(cases, toJSON, auto_unbox = TRUE, digits = I(12), na = "null")
names <- sapply(names(cases), toJSON, auto_unbox = TRUE)
writeLines(c(paste0('{"data":', toJSON(d, "columns", na = "null"), ',"cases":{'),
             paste0(names, ":", lines, c(rep(",", length(cases) - 1), "")), "}}"), "tests/fixtures/curves.json")
