"""The receiver of plain submissions, and the reply that every receiver gives."""

from typing import Annotated, Any

from flask import Blueprint, Response, jsonify
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, WithJsonSchema

from ..scoring.platforms.values import as_text
from ..scoring.submission import Answer, Kind, Submission
from ..worker import intake, limits, results
from ..worker.stored import Stored
from .access import cross_origin, service, submitter
from .bodies import body_as, query_as
from .openapi import described

blueprint = Blueprint("receiving", __name__)


def _text(value: Any) -> str:
    """Pydantic's own `str` refuses half an emoji, which a browser sends when it cuts a text short."""
    if isinstance(value, dict | list):
        raise ValueError("must be a text")
    return value if isinstance(value, str) else as_text(value)


def _boxes(value: Any) -> str | list[str] | None:
    if isinstance(value, dict) or (isinstance(value, list) and any(isinstance(box, dict | list) for box in value)):
        raise ValueError("must be a text or a list of texts")
    return [*map(_text, value)] if isinstance(value, list) else None if value is None else _text(value)


def _few(value: Any) -> Any:
    """Checked first, so that nothing is built from a body that is past the limits."""
    if isinstance(value, dict):
        if sum(len(given) or 1 if isinstance(given, list) else 1 for given in value.values()) > limits.ANSWERS:
            raise ValueError(f"has more than {limits.ANSWERS:,} texts")
        if any(len(name) > limits.NAME_CHARACTERS for name in value):
            raise ValueError(f"has a name of more than {limits.NAME_CHARACTERS} characters")
    return value


_PLAIN = ["string", "number", "boolean", "null"]
Text = Annotated[str, PlainValidator(_text), WithJsonSchema({"type": _PLAIN})]
Boxes = Annotated[
    str | list[str] | None,
    PlainValidator(_boxes),
    WithJsonSchema({"type": [*_PLAIN, "array"], "items": {"type": _PLAIN}}),
]


class Sent(BaseModel):
    """A text is split into ideas, and a list's elements are not. An item that was never shown is left out, or null."""

    model_config = ConfigDict(extra="forbid", title="Submission")

    id: Text
    participant: Text = ""
    answers: Annotated[dict[Text, Boxes], BeforeValidator(_few)]
    occasion: Text = ""
    meta: Annotated[dict[Text, Text], BeforeValidator(_few)] = {}
    kind: Kind = "real"

    def submission(self) -> Submission:
        # A text has the slot of a list's first element, so that a later call can add trials after it.
        answers = [
            Answer(f"{field.casefold()}/{place}", (field,), text, whole=isinstance(given, list))
            for field, given in self.answers.items()
            if given is not None
            for place, text in enumerate(given or [""] if isinstance(given, list) else [given])
        ]
        return Submission(
            self.id.strip(), self.participant.strip(), answers, self.occasion.strip(), self.meta, self.kind
        )


class Waiting(BaseModel):
    wait: float = Field(default=0, ge=0, allow_inf_nan=False, description="Seconds to wait for the scores, up to 30")


REPLIES = {
    200: "The result, with `wait`",
    202: "Stored, and to be scored",
    409: "An answer differs from the one stored under this id. Whatever was new is stored",
}


def wait_seconds(default: float = 0) -> float:
    asked = query_as(Waiting)
    return min(asked.wait if asked.model_fields_set else default, limits.WAIT_SECONDS)


def accept(study: Stored, submission: Submission, *, admin: bool, source: str, wait: float | None = 0) -> Response:
    """`wait` is for a call that does not say how long to wait. With None there is no wait, whatever it says."""
    seconds = wait_seconds(wait) if wait is not None and (admin or study.definition.feedback) else 0
    receipt = intake.receive(service(), study, submission, source=source, awaited=seconds > 0)
    answers = {answer.slot: answer for answer in submission.answers}
    if receipt.conflicts:
        fields = ", ".join(dict.fromkeys(answers[slot].fields[0] for slot in receipt.conflicts[:20]))
        message = f"answers: {fields} came before under this id with another text, which stands. The rest is stored"
        response = jsonify(error=message)
        response.status_code = 409
    elif seconds and (result := results.wait(service(), study, receipt, seconds, admin=admin)):
        response = jsonify(result)
    else:
        spare = {answer.fields[0]: None for answer in submission.answers if not answer.item_in(study.definition)}
        response = jsonify(id=submission.id, study=study.name, status="accepted", unmatched=list(spare))
        response.status_code = 202
    return response


@blueprint.post("/v1/studies/<name>/submissions")
@cross_origin
@described("Add a submission", key="submit", body=Sent, query=Waiting, replies=REPLIES)
def submit(name: str) -> Response:
    study, admin = submitter(name)
    return accept(study, body_as(Sent).submission(), admin=admin, source="api")
