"""The fastest Python service found: bare ASGI that checks nothing and returns coefficients."""

import gc
import os
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl

import orjson

from . import codecs
from .models import Model, fit

Message = dict[str, Any]

models: dict[str, Model] = {}
if preloaded := os.environ.get("PRELOADED_MODEL"):
    models["preloaded"] = Model.of(orjson.loads(preloaded))
gc.disable()


def answer(scope: Message, body: bytes) -> bytes:
    path = scope["path"]
    if path == "/healthz":
        return b"{}"
    headers = dict(scope["headers"])
    table = codecs.read(body, headers)
    if path == "/v1/models":
        query = dict(parse_qsl(scope["query_string"].decode()))
        solver, alpha = query.get("solver", "scikit-learn"), float(query.get("alpha", 0))
        name = str(len(models))
        models[name] = fit(table, query["type"], solver, alpha)
        return orjson.dumps({"id": name} | models[name].describe())
    return codecs.write(models[path.split("/")[3]].predict(table), headers.get(b"accept"))


async def app(
    scope: Message,
    receive: Callable[[], Awaitable[Message]],
    send: Callable[[Message], Awaitable[None]],
) -> None:
    chunks = []
    while True:
        message = await receive()
        chunks.append(message.get("body", b""))
        if not message.get("more_body"):
            break
    body = answer(scope, b"".join(chunks))
    headers = [(b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})
