"""A page for each platform: what to paste there, and a button that tests it."""

import json
from typing import Any

from flask import Response, request

from ...scoring import InputError
from ...scoring.platforms.embedded import field_names
from ...scoring.platforms.qsf import qsf
from ...worker import addresses, callback, studies
from ...worker.qualtrics import connection, pull, subscriptions
from ...worker.reports import roster
from ...worker.stored import Stored
from ..access import service
from .editing import qualtrics_in
from .frame import back, blueprint, go, link, page

# A platform's last submission is looked for among this many.
LATEST = 200


def _here() -> str:
    return request.host_url.rstrip("/") + link("home").removesuffix("/dashboard/")


def _public() -> str | None:
    """Failing all else, a dashboard that is reached over HTTPS is likely to be reached so by everyone."""
    return addresses.public_url(service()) or (_here() if request.is_secure else None)


def _page(platform: str, study: Stored, source: str, **values: Any) -> Response:
    public = _public()
    with service().store.read() as conn:
        last = next((sent for sent in roster.latest(conn, study, LATEST) if sent["source"].startswith(source)), None)
    base = public or _here()
    values = {"checks": [], "public": public, "base": base, "last": last} | values
    return page(f"connect_{platform}", study, receivers=f"{base}/v1/studies/{study.name}", **values)


def _change(study: Stored, **changes: Any) -> Stored:
    return studies.save(service(), study.name, study.definition.model_copy(update=changes))


@blueprint.post("/address")
def address() -> Response:
    addresses.set_public_url(service(), request.form.get("address", ""))
    return back("The public address is saved. It serves all your studies.")


def _reach(study: Stored) -> connection.Check:
    if not (public := _public()):
        return connection.Check(False, "Scorehook has no public address, so only this computer can call it: see step 1")
    try:
        addresses.try_public_url(service(), study, public)
        return connection.Check(True, f"Scorehook answers at {public}, and takes this study’s key.")
    except InputError as error:
        return connection.Check(False, str(error))


@blueprint.route("/studies/<name>/connect/qualtrics", methods=["GET", "POST"])
def connect_qualtrics(name: str) -> Response:
    study, checks, error = service().study(name), [], ""
    try:
        if "survey" in request.form:
            study = _change(study, qualtrics=qualtrics_in(request.form))
        if request.method == "POST":
            checks = [*connection.check(service(), study), _reach(study)]
    except InputError as refusal:
        error = str(refusal)
    return _page("qualtrics", study, "qualtrics", error=error, checks=checks, embedded=field_names(study.definition))


@blueprint.post("/studies/<name>/connect/qualtrics/<any(subscribe, unsubscribe, pull, disconnect):action>")
def qualtrics_action(name: str, action: str) -> Response:
    study, here = service().study(name), link("connect_qualtrics")
    if action == "subscribe":
        subscriptions.subscribe(service(), study, _public())
        return go(here, "Subscribed. Qualtrics will tell Scorehook of each completed response.")
    if action == "unsubscribe":
        removed = subscriptions.unsubscribe(service(), study)
        return go(here, "Unsubscribed." if removed else "This study had no subscription.")
    if action == "pull":
        pull.queue(service(), study)
        return go(link("overview"), "Fetching the survey’s responses. They will appear here as they are scored.")
    _change(study, qualtrics=None)
    return go(here, "Disconnected, and the token is forgotten.")


@blueprint.get("/studies/<name>/survey.qsf")
def survey_file(name: str) -> Response:
    study = service().study(name)
    url = subscriptions.receiver_url(service(), study, _public())
    response = Response(json.dumps(qsf(name, study.definition, url, study.submit_key)), mimetype="application/json")
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.qsf")
    return response


@blueprint.route("/studies/<name>/connect/jspsych", methods=["GET", "POST"])
def connect_jspsych(name: str) -> Response:
    study = service().study(name)
    return _page("jspsych", study, "jspsych", checks=[_reach(study)] if request.method == "POST" else [])


@blueprint.route("/studies/<name>/connect/code", methods=["GET", "POST"])
def connect_code(name: str) -> Response:
    study, checks = service().study(name), []
    if "callback" in request.form:
        url = request.form["callback"].strip()
        try:
            study = _change(study, callback={"url": url} if url else None)
            if not url:
                return go(link("connect_code"), "Results are sent to no callback address now.")
            callback.try_out(service(), study)
            checks = [connection.Check(True, "Saved. Your server took a signed test result.")]
        except InputError as error:
            is_saved = study.definition.callback and study.definition.callback.url == url
            checks = [connection.Check(False, f"{'Saved, but the test failed' if is_saved else 'Not saved'}: {error}")]
    elif request.method == "POST":
        checks = [_reach(study)]
    items = list(study.definition.items.items())[:3]
    answers = {(item.field or [name])[0]: "what they typed" for name, item in items}
    return _page(
        "code",
        study,
        "api",
        checks=checks,
        body=json.dumps({"id": "s1", "participant": "p1", "answers": answers}, indent=2, ensure_ascii=False),
    )
