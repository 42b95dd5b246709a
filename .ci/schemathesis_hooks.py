"""Keeps the model `exams` alive for the other routes' checks."""

from typing import Any

import schemathesis


@schemathesis.hook
def before_load_schema(context: schemathesis.HookContext, raw_schema: dict[str, Any]) -> None:
    """A random `If-Match` or a reused key would refuse the fits that make it. Imports get them."""
    fit = raw_schema["paths"]["/v1/models"]["post"]
    fit["parameters"] = [each for each in fit["parameters"] if each.get("in") != "header"]
