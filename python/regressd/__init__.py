"""Regression with R's statistics, in this process or on Spark and Dask."""

from .client import Client
from .errors import DataError, Error, ModelWarning, OptionError, ServiceError
from .fitting import fit
from .model import Model

__all__ = [
    "Client",
    "DataError",
    "Error",
    "Model",
    "ModelWarning",
    "OptionError",
    "ServiceError",
    "fit",
]
