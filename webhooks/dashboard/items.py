"""The list of items, and one item's page: its scores, its examples, its norms or its reference."""

from collections import Counter
from typing import Any

from flask import Response, request

from ...scoring import InputError
from ...scoring.idea_batch import NORMS_PARTICIPANTS, common_for
from ...worker import revisions, sample, studies, tallies
from ...worker.reports import examples
from ...worker.stored import Stored
from ..access import service
from . import panels
from .frame import back, blueprint, go, lines, link, page
from .study_form import Question
from .wording import measures

EXAMPLES = 10
OWN_ANSWERS = 20


@blueprint.get("/studies/<name>/items")
def items(name: str) -> Response:
    study, found = service().study(name), []
    with service().store.read() as conn:
        for key, item in study.definition.items.items():
            version = study.versions[key].id
            scores = tallies.distribution(conn, version, measures(item)[0]).get("")
            found.append((key, item, scores, Counter(tallies.flags(conn, version))))
    return page("items", study, found=found)


def _page(study: Stored, key: str, **values: Any) -> Response:
    item = studies.item_of(study, key)
    version, outdated = study.versions[key].id, service().scorer(study.definition.space).outdated(item)
    with service().store.read() as conn:
        split, positions = panels.split(conn, study, [key]), tallies.by_position(conn, version)
        shown = {
            "split": split,
            "charts": [panels.panel(conn, study, key, measure, split) for measure in measures(item)],
            "positions": len(positions) > 1 and panels.figure_link("position", positions, item=key),
            "flags": Counter(tallies.flags(conn, version)),
            "extremes": examples.best_and_worst(conn, version, EXAMPLES),
            "flagged": examples.flagged(conn, study, key, EXAMPLES),
        }
    common, _ = common_for(service().scorer(study.definition.space).usable(item))
    shown |= {"key": key, "item": item, "common": common, "outdated": outdated, "fewest": NORMS_PARTICIPANTS}
    return page("item", study, **shown, **values)


@blueprint.route("/studies/<name>/items/<item>", methods=["GET", "POST"])
def item(name: str, item: str) -> Response:
    """A POST is one of the buttons under a word's reference."""
    study, action = service().study(name), request.form.get("action")
    question = Question.of(item, studies.item_of(study, item).model_dump(include={"word", "reference"}))
    question.reference, preview, problem = request.form.get("reference", question.reference), None, ""
    try:
        if action == "look-up":
            question.look_up()
        elif action and not lines(question.reference):
            raise InputError("type a reference definition first")
        elif action == "preview":
            own = lines(request.form.get("own", ""))[:OWN_ANSWERS]
            preview = examples.preview(service(), study, item, own, reference=lines(question.reference))
        elif action == "trial":
            number = revisions.trial(service(), study, item, reference=lines(question.reference)).number
            return go(link("compare", item=item, before=study.revision, after=number))
        elif action == "change":
            number = studies.change_item(service(), study, item, reference=lines(question.reference)).revision
            if number == study.revision:
                raise InputError("that is the reference already")
            return go(link("compare", item=item, before=study.revision, after=number), "The reference is changed.")
    except InputError as error:
        problem = str(error)
    return _page(study, item, reference=question.reference, preview=preview, problem=problem)


@blueprint.post("/studies/<name>/items/<item>/norms")
def freeze(name: str, item: str) -> Response:
    study = service().study(name)
    if sample.freeze_norms(service(), study, item).revision == study.revision:
        return back("Nobody has joined or left since the norms were frozen, so they stay as they are.")
    return back("The norms are frozen. Every idea is being scored against them.")
