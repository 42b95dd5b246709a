"""The service's routes."""

import json
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

from . import errors, frames
from .model import Model

ARROW = "application/vnd.apache.arrow.stream"
JSON = "application/json"
Document = dict[str, Any]


class Client:
    """Wherever a method takes `model`, that is an id or an alias. Options are the routes' own."""

    def __init__(
        self, url: str, key: str | None = None, *, retries: int = 5, timeout: float = 600
    ) -> None:
        self.url, self.retries, self.timeout = url.rstrip("/"), retries, timeout
        self._key = key

    def publish(self, model: Model, **options: object) -> Document:
        """Stores a model that was fitted here, and serves it."""
        headers = {"Content-Type": JSON, **_once()}
        return _document(self._send("POST", "models/import", options, model.export(), headers))

    def fit(self, data: object, **options: object) -> Document:
        headers = {} if options.get("save") is False else _once()
        answer = _document(self._post("models", data, options, headers))
        errors.pass_on(answer["warnings"])
        return answer

    def get(self, model: str, **options: object) -> Document:
        return _document(self._send("GET", _at(model), options))

    def download(self, model: str) -> Model:
        return Model.load(self.export(model).decode())

    def export(self, model: str, **options: object) -> bytes:
        return self._send("GET", _at(model, "export"), options)

    def delete(self, model: str) -> None:
        self._send("DELETE", _at(model))

    def models(self, **filters: object) -> Iterator[Document]:
        return self._pages("models", "models", filters)

    def groups(self, model: str) -> Iterator[Document]:
        return self._pages(_at(model, "groups"), "groups", {})

    def predict(self, model: str, data: object, **options: object) -> Any:
        """A frame of the kind that came in."""
        return self._rows(_at(model, "predict"), data, options)

    def diagnose(self, model: str, data: object, **options: object) -> Any:
        return self._rows(_at(model, "diagnose"), data, options)

    def invert(self, model: str, data: object, **options: object) -> Any:
        return self._rows(_at(model, "invert"), data, options)

    def evaluate(self, model: str, data: object, **options: object) -> Document:
        answer = _document(self._post(_at(model, "evaluate"), data, options))
        errors.pass_on(answer["warnings"])
        return answer

    def effects(self, model: str, data: object, **options: object) -> Document:
        return _document(self._post(_at(model, "effects"), data, options))

    def test(self, model: str, hypotheses: Sequence[str], **options: object) -> Document:
        body = frames.options_json({"hypotheses": list(hypotheses), **options}).encode()
        return _document(self._send("POST", _at(model, "test"), {}, body, {"Content-Type": JSON}))

    def compare(self, models: Sequence[str], data: object = None, **options: object) -> Document:
        return _document(self._post("compare", data, {"models": list(models), **options}))

    def inspect(self, data: object, **options: object) -> Document:
        return _document(self._post("inspect", data, options))

    def plot(self, model: str, data: object = None, **options: object) -> str:
        return self._post(_at(model, "plot"), data, options).decode()

    def report(self, model: str, data: object = None, **options: object) -> str:
        return self._post(_at(model, "report"), data, options).decode()

    def aliases(self) -> Document:
        return _document(self._send("GET", "aliases"))

    def set_alias(self, name: str, model: str, *, if_at: str | None = None) -> Document:
        """With `if_at`, only if the alias still points at the model with that id."""
        headers = {"Content-Type": JSON} | ({"If-Match": f'"{if_at}"'} if if_at else {})
        body = json.dumps({"model": model}).encode()
        return _document(self._send("PUT", f"aliases/{quote(name, safe='')}", {}, body, headers))

    def delete_alias(self, name: str) -> None:
        self._send("DELETE", f"aliases/{quote(name, safe='')}")

    def _pages(self, path: str, key: str, options: Mapping[str, object]) -> Iterator[Document]:
        page = _document(self._send("GET", path, options))
        yield from page[key]
        while cursor := page.get("next"):
            page = _document(self._send("GET", path, {**options, "cursor": cursor}))
            yield from page[key]

    def _rows(self, path: str, data: object, options: Mapping[str, object]) -> object:
        return frames.like(
            data, frames.from_bytes(self._post(path, data, options, {"Accept": ARROW}))
        )

    def _post(
        self,
        path: str,
        data: object,
        options: Mapping[str, object],
        headers: Mapping[str, str] = {},
    ) -> bytes:
        """The rows go as Arrow, unless an option can be written only in JSON."""
        if data is None:
            return self._send("POST", path, options, b"", headers)
        rows, plain = frames.to_arrow(data), json.loads(frames.options_json(options))
        if all(_is_spelled(value) for value in plain.values()):
            return self._send(
                "POST", path, plain, frames.to_bytes(rows), {"Content-Type": ARROW, **headers}
            )
        body = json.dumps({**plain, "data": rows.to_pydict()}, default=str).encode()
        return self._send("POST", path, {}, body, {"Content-Type": JSON, **headers})

    def _send(
        self,
        method: str,
        path: str,
        options: Mapping[str, object] = {},
        body: bytes | None = None,
        headers: Mapping[str, str] = {},
    ) -> bytes:
        given = {name: _spelled(value) for name, value in options.items() if value is not None}
        url = f"{self.url}/v1/{path}?{urlencode(given, quote_via=quote)}".removesuffix("?")
        request = Request(url, body, dict(headers), method=method)
        if self._key:
            request.add_unredirected_header("Authorization", f"Bearer {self._key}")
        attempts = 0
        while True:
            try:
                with urlopen(request, timeout=self.timeout) as answer:
                    return bytes(answer.read())
            except HTTPError as refusal:
                wait, attempts = refusal.headers.get("Retry-After", ""), attempts + 1
                if not wait.isdigit() or attempts > self.retries:
                    raise _error(refusal) from None
                time.sleep(int(wait))


def _once() -> dict[str, str]:
    """Makes a retry safe."""
    return {"Idempotency-Key": str(uuid.uuid4())}


def _at(model: str, *route: str) -> str:
    return "/".join(["models", quote(model, safe=""), *route])


def _document(answer: bytes) -> Document:
    return dict(json.loads(answer))


def _items(value: object) -> list[object] | None:
    if isinstance(value, dict):
        return [name if item is None else f"{name}:{item}" for name, item in value.items()]
    return list(value) if isinstance(value, list | tuple) else None


def _is_spelled(value: object) -> bool:
    """Whether a query string can hold it. There, a list is of names with commas between them."""
    return all(isinstance(item, str) and "," not in item for item in _items(value) or [])


def _spelled(value: object) -> str:
    items = _items(value)
    if items is not None:
        return ",".join(map(str, items))
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _error(refusal: HTTPError) -> errors.Error:
    if refusal.headers.get_content_type() != "application/problem+json":
        return errors.ServiceError(f"http_{refusal.code}", refusal.reason)
    problem = json.load(refusal)
    make = errors.of_code if refusal.code in (400, 422) else errors.ServiceError
    return make(problem["code"], problem["detail"], problem.get("row"), problem.get("column"))
