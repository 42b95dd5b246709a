import pytest

# What the service adds to a model's summary.
STORED = {"id", "created_at", "aliases", "tags"}

FITS = {
    "linear": {"type": "linear", "formula": "y ~ a + b + total + town + gappy", "weights": "w"},
    "imputed": {"type": "linear", "formula": "y ~ poly(a, 2) + gappy", "missing": "impute"},
    "clustered": {"type": "logistic", "formula": "churn ~ a + town", "cluster": "firm"},
    "separated": {"type": "logistic", "formula": "leak ~ a + town"},
    "multinomial": {"type": "multinomial", "formula": "plan ~ a + b", "covariance": "hc1"},
    "lasso": {"type": "linear", "formula": "y ~ a + b + town", "penalty": "lasso", "folds": 3},
    "poisson": {"type": "poisson", "formula": "claims ~ a + town"},
    "gamma": {"type": "gamma", "formula": "cost ~ a + b"},
}


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}.{key}")
    else:
        yield path, value


def assert_same(summary, served):
    served = {key: value for key, value in served.items() if key not in STORED}
    assert dict(leaves(summary)) == {
        path: pytest.approx(value, rel=1e-10, abs=1e-10) if isinstance(value, float) else value
        for path, value in leaves(served)
    }
