"""Sends results to a study's callback address, signed as Standard Webhooks says."""

import json
import secrets
import time
from datetime import UTC, datetime
from typing import Any

from standardwebhooks import Webhook

from ..scoring.digest import digest
from ..scoring.errors import InputError
from .errors import GiveUp, Hold, Later, Retry, in_words
from .service import Service
from .stored import Stored
from .tasks import Kind, Outcomes, Task

# Past this, the rest of a batch goes back for other threads to take.
BATCH_SECONDS = 1


def send(service: Service, study: Stored, url: str, message_id: str, payload: Any) -> None:
    body, now = json.dumps(payload, separators=(",", ":")).encode(), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(study.callback_secret).sign(message_id, now, body),
    }
    reply = service.outgoing.request("POST", url, headers=headers, body=body, limit=None)
    if reply.status == 410:
        raise GiveUp("the callback address answered 410 Gone: change `callback.url`, or retry once it is back")
    if 300 <= reply.status < 400:
        raise Retry(f"the callback address answered {reply.status}, and redirects are not followed: give the final one")
    if not 200 <= reply.status < 300:
        raise Retry(f"the callback address answered {reply.status}", reply.retry_after)


def deliver(service: Service, study: Stored, claimed: list[Task]) -> Outcomes:
    outcomes: dict[int, Exception] = {}
    end = time.monotonic() + BATCH_SECONDS
    if not (callback := study.definition.callback):
        return outcomes
    for task in claimed:
        if time.monotonic() > end or service.stopping.is_set():
            outcomes[task.id] = Later(0)
            continue
        result = task.payload
        # The time sets it apart from an erased submission of the same id, which a receiver would take it for.
        message_id = "msg_" + digest(result["study"], result["id"], result["received"], result["sequence"])
        try:
            send(service, study, callback.url, message_id, result)
        except (Retry, Hold, GiveUp) as error:
            outcomes[task.id] = error
    return outcomes


@in_words
def try_out(service: Service, study: Stored) -> None:
    """Send a signed result of the kind `test`, with no scores."""
    if not study.definition.callback:
        raise InputError("save a callback address first")
    id = f"test-{secrets.token_hex(6)}"
    result = {"id": id, "study": study.name, "participant": id, "occasion": "", "meta": {}, "kind": "test"}
    result |= {"status": "scored", "revision": study.revision, "sequence": 1, "scores": {}}
    send(service, study, study.definition.callback.url, f"msg_{id}", result)


KIND = Kind(deliver, batch=32, threads=8, destination=lambda study: study.definition.callback is not None)
