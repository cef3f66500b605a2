from pathlib import Path
from typing import Annotated, Any

import sqlalchemy as sa
from flask import Blueprint, Response, jsonify, send_file
from pydantic import BaseModel, ConfigDict, Field

from ...scoring.platforms import jspsych
from ...scoring.submission import Kind, Submission
from ...worker import limits
from ...worker.schema import participants, submissions
from ...worker.stored import Stored
from ..access import cross_origin, service, submitter
from ..bodies import body_as
from ..openapi import described
from ..receiving import REPLIES, Text, Waiting, accept

blueprint = Blueprint("jspsych", __name__)

# How the extension's name for a participant starts when it knows no other.
ANONYMOUS = "anonymous-"


class Session(BaseModel):
    """Some or all of the trials of one run of an experiment. Trials without a text answer are passed over."""

    model_config = ConfigDict(extra="forbid")

    id: Text
    participant: Text = ""
    data: Annotated[Any, Field(description="The trials: a list, or that list as JSON text")]
    occasion: Text = ""
    meta: Annotated[dict[Text, Text], Field(max_length=limits.META_VALUES)] = {}
    kind: Kind = "real"


@blueprint.get("/v1/jspsych.js")
@cross_origin
@described("The jsPsych extension", key=None)
def extension() -> Response:
    return send_file(Path(__file__).with_name("extension.js"), "text/javascript", max_age=3600)


@blueprint.post("/v1/studies/<name>/jspsych")
@cross_origin
@described("Add jsPsych trials", key="submit", body=Session, query=Waiting, replies=REPLIES)
def receive(name: str) -> Response:
    study, admin = submitter(name)
    session = body_as(Session)
    *earlier, last = _submissions(study, session)
    replies = [accept(study, part, admin=admin, source="jspsych", wait=None) for part in earlier]
    replies.append(accept(study, last, admin=admin, source="jspsych"))
    reply = next((reply for reply in replies if reply.status_code == 409), replies[-1])
    if reply.status_code == 200 and not admin:
        # The participant may have been named by an earlier call, which this caller need not have made.
        return jsonify(reply.get_json() | {"participant": session.participant or session.id})
    return reply


def _submissions(study: Stored, session: Session) -> list[Submission]:
    """One submission for each occasion, under the id that it had in the session's earlier calls.

    The extension sends a trial at a time, and cannot know which of its values the study takes for the participant or
    the occasion. When these change it has no other id to try, so its trials are given one here and are never refused.
    """
    id, participant, trials = session.id.strip(), session.participant.strip(), jspsych.trials_in(session.data)
    is_tagged = all("scorehook_trial" in trial for trial in trials)
    with service().store.read() as conn:
        known = conn.execute(
            sa.select(participants.c.name, submissions.c.occasion)
            .join(participants, participants.c.id == submissions.c.participant_id)
            .where(submissions.c.study_id == study.id, submissions.c.name == id)
        ).first()
    if is_tagged and study.definition.fields.participant:
        participant = known.name if known else "" if participant.startswith(ANONYMOUS) else participant
    found = jspsych.submissions(study.definition, id, participant, trials, session.occasion.strip(), session.meta)
    for submission in found:
        submission.kind = session.kind
        if known:
            may_be_named = not is_tagged and submission.id == id and "" in (submission.occasion, known.occasion)
            is_same = submission.occasion == known.occasion or may_be_named
            submission.id = id if is_same else jspsych.later_id(id, submission.occasion)
            if is_tagged and known.name not in (submission.participant, id):
                submission.id = jspsych.later_id(submission.id, submission.participant)
    return found
