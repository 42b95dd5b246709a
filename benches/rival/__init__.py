"""What regressd is measured against."""
