"""The running server, and the models that every export and client is tried on."""

import os
from dataclasses import dataclass

import numpy as np
import pandas as pd
import requests

URL = os.environ["SERVER_URL"]
ROWS = 600
ODD_NAME = 'it\'s "odd"; --'
LEVELS = ["north", "O'Hara'); DROP TABLE rows; --", "Zoë", "50% a\\b"]

MODELS = {
    "numbers": "type=linear&target=y&features=a,b,flag",
    "no intercept": "type=linear&formula=y~a%2Bregion-1",
    "intercept only": "type=linear&formula=y~1",
    "levels": "type=linear&target=y&features=a,region,grade,flag&categorical=grade,flag",
    "interactions": "type=linear&formula=y~a*region%2Bregion*factor(grade)%2Bb:flag",
    "empty cells": "type=linear&formula=y~region*answer*factor(grade)",
    "imputed": "type=linear&target=y&features=a,gappy,region,grade&categorical=grade"
    "&missing=impute&na_values=-999,unknown",
    "default missing": "type=linear&target=y&features=a,region&missing=impute",
    "transforms": "type=linear&formula=y~log(b)%2Bsqrt(b)%2Bexp(a)%2Babs(a)%2Bsin(a)%2Bcos(a)"
    "%2BI(-a/b)%2BI(b^a)%2BI((a-1)^-2)",
    "polynomials": "type=linear&formula=y~poly(b,6)%2Bpoly(a,3,raw=TRUE)",
    "splines": "type=linear&formula=y~ns(a,4)%2Bbs(b,5)%2Bscale(gappy)",
    "functions": "type=linear&formula=log1p(size)~log1p(b)%2Blog10(b)%2Blog2(b%2B1)%2Btan(b/3)"
    "%2Batan(a)%2Btanh(a)%2Bpmin(a,b)%2Bpmax(a,pi/4)",
    "logic": "type=linear&formula=log10(size)~I(a>0%26b<=1|!flag)%2BI(a>=1)%2BI(grade!=2)"
    "%2BI(b*(region=='north'))",
    "computed offset": "type=linear&formula=log2(size)~a&offset=log(b)/9",
    "dose and response": "type=nonlinear&formula=y~p%2Bq/(1%2B(k/b)^h)&start=p:3,q:3,k:2,h:2"
    "&bounds=k:1:3,h:1:3",
    "curve with levels": "type=nonlinear&formula=y~p/(1%2Bexp(-q*a-log(b)))%2Br*(region=='north')"
    "%2Batan(q/b)&start=p,q:1,r",
    "log target": "type=linear&formula=log(size)~a%2Bregion",
    "root target": "type=linear&formula=sqrt(size)~a",
    "dates": "type=linear&target=y&features=a,day",
    "collinear": "type=linear&formula=y~a%2BI(2*a)%2Bb",
    "odd names": "type=linear&target=y&features=predictions," + requests.utils.quote(ODD_NAME),
    "offset": "type=logistic&target=won&features=a&offset=b",
    "lasso": "type=logistic&target=won&features=a,b,region&penalty=lasso&alpha=0.02",
    "text classes": "type=logistic&target=answer&features=a,region&threshold=0.3&positive_class=no",
    "boolean classes": "type=logistic&target=flag&features=a,b",
    "probit": "type=logistic&target=won&features=a,b&link=probit",
    "cauchit": "type=logistic&target=won&features=a,b&link=cauchit",
    "cloglog": "type=logistic&target=won&features=a,b&link=cloglog",
    "absorbed": "type=logistic&target=won&features=b&absorb=region,grade&missing=impute",
    "unconnected effects": "type=linear&target=y&features=a&absorb=region,ward,grade",
    "by text": "type=linear&formula=y~a%2Bpoly(b,2)%2Bfactor(grade)&by=region",
    "by two columns": "type=logistic&target=answer&features=b&by=grade,region",
    "by, imputed": "type=linear&target=y&features=a,region&missing=impute&by=flag",
    "by, with absent classes": "type=multinomial&target=region&features=b&by=answer",
    "exposure": "type=poisson&target=visits&features=a,region&exposure=years",
    "negative binomial": "type=negative_binomial&formula=visits~a%2Boffset(log(b))",
    "gamma": "type=gamma&target=b&features=a,flag&link=inverse",
    "quantile": "type=linear&target=size&features=a,b,region&method=quantile&quantile=0.8",
    "huber": "type=linear&target=size&features=a,b,region&method=huber",
    "tweedie": "type=tweedie&target=size&features=a,b",
    "trials": "type=logistic&formula=cbind(visits,won)~a%2Bregion",
    "multinomial": "type=multinomial&target=region&features=a,b,grade&categorical=grade",
}


def table(seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=ROWS), random.uniform(0.2, 3, ROWS)
    won = a - b / 2 + random.logistic(size=ROWS) > 0
    frame = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "gappy": np.where(random.random(ROWS) < 0.1, -999, random.normal(size=ROWS)),
            "flag": random.random(ROWS) < 0.5,
            "region": random.choice(LEVELS, ROWS),
            "grade": random.choice([-1.0, 2.0, 2.5], ROWS),
            "day": pd.Timestamp(2024, 1, 1) + pd.to_timedelta(random.integers(0, 9999, ROWS), "h"),
            "predictions": random.normal(size=ROWS),
            ODD_NAME: random.normal(size=ROWS),
            "y": 3 + a + b + random.normal(size=ROWS),
            "size": np.exp(a + random.normal(size=ROWS)),
            "won": won.astype(int),
            "answer": np.where(won, "yes", "no"),
        }
    ).astype({"flag": "boolean"})
    # Two regions have two wards, and the other two have two others.
    frame["ward"] = 2 * frame["region"].isin(LEVELS[:2]) + random.integers(2, size=ROWS)
    frame["years"] = random.uniform(0.5, 2, ROWS)
    frame["visits"] = random.poisson(frame["size"] * frame["years"])
    for start, column in enumerate(["a", "b", "gappy", "flag", "region", "grade", "day"]):
        frame.loc[start::50, column] = None
    return frame


def training_rows():
    """Without one combination of levels, which an interaction then cannot predict."""
    return table(1).query("region != 'north' or answer == 'no'")


def new_rows():
    """With unseen levels, spelled-out gaps, far tails and values that transforms refuse."""
    frame = table(2)
    frame.loc[10:12, "region"] = ["atlantis", "NA", "unknown"]
    frame.loc[13:14, "grade"] = [7, -999]
    frame.loc[15:16, "b"] = [0, -2]
    frame.loc[17:21, "a"] = [1, 9, -9, 800, -800]
    frame.loc[22:31, "ward"] = 3 - frame.loc[22:31, "ward"]
    frame.loc[22:23, "years"] = [0, np.nan]
    return frame


def call(path, frame=None):
    body = None if frame is None else frame.to_parquet()
    response = requests.request("GET" if body is None else "POST", URL + path, data=body)
    assert response.ok, response.text
    return response


@dataclass
class Model:
    id: str
    features: list[str]
    # The answer of predict on new_rows().
    expected: dict

    @staticmethod
    def fit(options):
        model = call(f"/v1/models?{options}", training_rows()).json()
        answer = call(f"/v1/models/{model['id']}/predict?include=scores", new_rows()).json()
        return Model(model["id"], model["features"], answer)

    def export(self, query):
        return call(f"/v1/models/{self.id}/export?{query}")

    def outputs(self):
        return [
            name for name in ("predictions", "probabilities", "scores") if name in self.expected
        ]


def as_tensor(column):
    """A column as ONNX and the inference protocol take it."""
    if pd.api.types.is_string_dtype(column):
        return column.fillna("").to_numpy(object).reshape(-1, 1)
    if pd.api.types.is_datetime64_dtype(column):
        column = (column - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return column.to_numpy(float, na_value=np.nan).reshape(-1, 1)


def assert_same(got, expected):
    """Numbers agree to 1e-12, and a row without a result has none on either side."""
    known = next(row for row in expected if row is not None)
    got = np.asarray(got, dtype=object).reshape(len(expected), -1)
    if isinstance(known, str):
        texts = [text.decode() if isinstance(text, bytes) else text for text in got[:, 0]]
        assert [text or None for text in texts] == expected
        return
    blank = [None] * np.size(known)
    rows = [blank if row is None else np.ravel(row) for row in expected]
    np.testing.assert_allclose(got.astype(float), np.array(rows, float), rtol=1e-12, atol=1e-12)
