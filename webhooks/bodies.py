"""Reads a request's JSON and its query, within the limits."""

import json
from typing import Any, TypeVar

from flask import request
from pydantic import BaseModel, ValidationError

from ..scoring.errors import InputError, explain
from ..scoring.platforms.values import storable
from ..worker import limits
from ..worker.errors import TooLarge

Model = TypeVar("Model", bound=BaseModel)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a key's two values, one would be lost without a word."""
    found = dict(pairs)
    if len(found) < len(pairs) and (twice := [key for key, value in pairs if found[key] != value]):
        raise InputError(f"{storable(twice[0][:100])}: comes twice in the JSON, with different values")
    return found


def parse_json(text: str | bytes) -> Any:
    """A line break inside a string is let through: piping an answer into a hand-written body puts it there."""
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    if data.count(b"[") + data.count(b"{") > limits.JSON_CONTAINERS:
        raise TooLarge(f"the JSON has more than {limits.JSON_CONTAINERS:,} objects and arrays")
    too_deep = InputError(f"the JSON is nested more than {limits.JSON_DEPTH} deep")
    try:
        value = json.loads(data, strict=False, object_pairs_hook=_object)
    except InputError:
        raise
    except RecursionError:
        raise too_deep from None
    except UnicodeDecodeError:
        raise InputError("the body is not valid JSON: it is not UTF-8") from None
    except ValueError as error:
        raise InputError(f"the body is not valid JSON: {error}") from None
    level = [[value]]
    for _ in range(limits.JSON_DEPTH + 1):
        inside = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        if not (level := [child for child in inside if isinstance(child, dict | list)]):
            return value
    raise too_deep


def json_body() -> Any:
    """Whatever the content type: a page that is closing can only send text/plain."""
    return parse_json(request.get_data())


def _as(model: type[Model], data: Any) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def body_as(model: type[Model]) -> Model:
    if not isinstance(data := json_body(), dict):
        raise InputError("the body must be a JSON object")
    # Pydantic would build an error for each unknown key, and a body can hold a million.
    if (unknown := next((key for key in data if key not in model.model_fields), None)) is not None:
        raise InputError(f"{unknown[:100]}: not a known field. These are: {', '.join(model.model_fields)}")
    return _as(model, data)


def query_as(model: type[Model]) -> Model:
    return _as(model, {name: value for name, value in request.args.items() if value})
