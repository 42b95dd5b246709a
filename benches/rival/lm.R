# Prints lm's coefficients. Arguments: a formula, and a CSV file.
arguments <- commandArgs(trailingOnly = TRUE)
cat(sprintf("%.17g", coef(lm(as.formula(arguments[1]), read.csv(arguments[2])))))
