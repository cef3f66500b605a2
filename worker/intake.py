"""Takes submissions in. When `receive` returns, the answers and the task to score them are on disk."""

import secrets
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import isfinite

import sqlalchemy as sa

from ..scoring.digest import digest
from ..scoring.errors import InputError
from ..scoring.platforms.mapping import NAMED
from ..scoring.submission import Answer, Submission
from . import filing, limits, scorebook, tasks
from .errors import Conflict, Erased, TooLarge
from .publishing import Owed
from .runs import read_runs
from .schema import answers, erased, participants, runs, submissions
from .service import Service
from .stored import Stored

# Submissions to one transaction and one task of an import.
IMPORT_BATCH = 25
# Two sources of submissions: a file, and a call from the middle of a Qualtrics survey.
IMPORT, PIPED = "import", "qualtrics_piped"


@dataclass(frozen=True)
class Receipt:
    """`slots` are those sent with the text that is stored, and `conflicts` those sent with another."""

    id: int
    participant: str
    new: int
    slots: frozenset[str]
    conflicts: list[str]
    changed: bool
    runs_left: list[int]
    size: int


@dataclass
class Imported:
    """How many submissions and answers were new, the ids of those that differ, and how many were erased before."""

    submissions: int
    answers: int
    conflicts: list[str]
    erased: int = 0


_KNOWN = (
    sa.select(submissions, participants.c.name.label("participant"), *participants.c["kind", "excluded"])
    .join(participants, participants.c.id == submissions.c.participant_id)
    .where(submissions.c.study_id == sa.bindparam("study_id"), submissions.c.name == sa.bindparam("name"))
)
_ERASED = sa.select(erased.c.digest).where(*(column == sa.bindparam(column.name) for column in erased.c))
_STORED = sa.select(answers).where(answers.c.submission_id == sa.bindparam("id"))
_ADD_SUBMISSION, _ADD_ANSWER = submissions.insert().returning(submissions.c.id), answers.insert()
_UPDATE = submissions.update().where(submissions.c.id == sa.bindparam("known"))


def receive(
    service: Service,
    study: Stored,
    submission: Submission,
    *,
    source: str = "api",
    final: bool = False,
    awaited: bool = False,
) -> Receipt:
    """Store what is new in a submission. Only a `final` one, fetched from the platform, overrides an earlier call."""
    _check(study, submission)
    with service.precedence.live(), service.changing(study) as (conn, study):
        receipt = _store(conn, study, submission, source, final)
        if receipt.changed:
            payload = {"submissions": [receipt.id], "awaited": awaited, "size": receipt.size}
            tasks.put(conn, study.id, "score", {str(receipt.id): payload})
            if receipt.runs_left:
                tasks.put(conn, study.id, "rescore", {secrets.token_hex(8): {"runs": receipt.runs_left}})
    return receipt


def receive_many(
    service: Service, study: Stored, many: Iterable[Submission], *, source: str = IMPORT, final: bool = False
) -> Imported:
    """Store submissions to be scored behind live ones.

    A file with one past a limit is refused whole, to be mended. Of `final` ones, which cannot be, the rest are stored.
    """
    fit, refused = [], []
    for number, submission in enumerate(many, 1):
        try:
            _check(study, submission)
            fit.append(submission)
        except InputError as error:
            if not final:
                raise type(error)(f"submission {number}: {error}") from None
            refused.append(f"{submission.id} ({error})")
    imported, rest = Imported(0, 0, []), iter(fit)
    while batch := list(islice(rest, IMPORT_BATCH)):
        service.precedence.give_way()
        with service.changing(study) as (conn, study):
            changed = []
            for submission in batch:
                try:
                    receipt = _store(conn, study, submission, source, final)
                except Erased:
                    imported.erased += 1
                    continue
                except Conflict:
                    imported.conflicts.append(submission.id)
                    continue
                except TooLarge as error:
                    raise TooLarge(f"{error}. The {imported.submissions:,} new submissions so far are stored") from None
                imported.conflicts += [submission.id] if receipt.conflicts else []
                imported.answers += receipt.new
                changed += [receipt] if receipt.changed else []
            if changed:
                imported.submissions += len(changed)
                payload = {"submissions": [r.id for r in changed], "runs": [id for r in changed for id in r.runs_left]}
                tasks.put(conn, study.id, "rescore", {secrets.token_hex(8): payload}, bulk=True)
    if refused:
        raise TooLarge(f"all responses are stored but {len(refused):,}: {', '.join(refused[:10])}")
    return imported


def _check(study: Stored, submission: Submission) -> None:
    if not submission.id:
        raise InputError("id: a submission needs one")
    for name in ("id", "participant", "occasion"):
        if len(getattr(submission, name)) > limits.NAME_CHARACTERS:
            raise TooLarge(f"{name}: longer than {limits.NAME_CHARACTERS} characters")
    if len(submission.answers) > limits.ANSWERS:
        raise TooLarge(f"answers: more than {limits.ANSWERS:,} in one submission")
    _check_meta(submission.meta)
    if len({answer.slot for answer in submission.answers}) < len(submission.answers):
        raise InputError("answers: two of them have the same name and place")
    responses = 0
    for answer in submission.answers:
        if not answer.fields:
            raise InputError("answers: one of them has no name")
        if max(map(len, (answer.slot, *answer.fields))) > 5 * limits.NAME_CHARACTERS:
            raise TooLarge(f"answers: a field's name is longer than {5 * limits.NAME_CHARACTERS:,} characters")
        if item := answer.item_in(study.definition):
            responses += len(answer.responses(study.definition.items[item]))
        if responses > limits.RESPONSES:
            raise TooLarge(f"answers: more than {limits.RESPONSES:,} ideas in one call")


def _check_meta(meta: dict[str, str]) -> None:
    if len(meta) > limits.META_VALUES or sum(len(k) + len(v) for k, v in meta.items()) > limits.META_CHARACTERS:
        raise TooLarge(f"meta: more than {limits.META_VALUES} values, or {limits.META_CHARACTERS:,} characters in all")


def _store(conn: sa.Connection, study: Stored, sent: Submission, source: str, final: bool) -> Receipt:
    name = sent.participant or sent.id
    # A direct call under an erased id may be someone new. A platform's record is the same person again.
    is_record = final or source in (IMPORT, PIPED)
    if is_record and conn.scalar(_ERASED, {"study_id": study.id, "digest": digest(sent.id)}):
        raise Erased("id: this submission was erased, and is not taken in again")
    known = conn.execute(_KNOWN, {"study_id": study.id, "name": sent.id}).first()
    slots = frozenset(answer.slot for answer in sent.answers)
    if known is None:
        participant_id = filing.enrol(conn, study.id, name, sent.kind)
        values = {"study_id": study.id, "name": sent.id, "participant_id": participant_id, "occasion": sent.occasion}
        values |= {"meta": sent.meta, "source": source, "received": time.time(), "sequence": 0}
        id = conn.execute(_ADD_SUBMISSION, values | {"owed": Owed.DELIVERY.value}).scalar_one()
        size = _add(conn, study, id, participant_id, sent.occasion, sent.answers, {})
        return Receipt(id, name, len(sent.answers), slots, [], True, [], size)

    history = conn.execute(_STORED, {"id": known.id}).all()
    stored = {answer.slot: answer for answer in history if not answer.replaced}
    used = stored.keys() if final else {answer.slot for answer in history}
    new = [answer for answer in sent.answers if answer.slot not in used]
    differing = [answer for answer in sent.answers if answer.slot in stored and stored[answer.slot].text != answer.text]
    if len(stored) + len(new) > limits.ANSWERS:
        raise TooLarge(f"answers: more than {limits.ANSWERS:,} in one submission")
    may_name = not differing
    participant = _agreed("participant", known.participant, name, sent.id, final=final, may_name=may_name)
    occasion = _agreed("occasion", known.occasion, sent.occasion, "", final=final, may_name=may_name)
    is_export_of_piped = (source, known.source) == (IMPORT, PIPED)
    kind = sent.kind if final or (is_export_of_piped and known.kind == "real") else known.kind
    meta = known.meta | {key: value for key, value in sent.meta.items() if final or not known.meta.get(key)}
    _check_meta(meta)

    replaced = {}
    if final or is_export_of_piped:
        replaced = _renamed(study, stored, sent) | {answer.slot: stored[answer.slot] for answer in differing if final}
    conflicts = [answer.slot for answer in differing if answer.slot not in replaced]
    moved = (participant, occasion, kind) != (known.participant, known.occasion, known.kind)
    changed, left, size = bool(new or replaced or moved or meta != known.meta), set(), 0
    if final and source != known.source:
        conn.execute(_UPDATE, {"known": known.id, "source": source})
    if changed:
        participant_id = filing.enrol(conn, study.id, participant, kind)
        values = {"participant_id": participant_id, "occasion": occasion, "meta": meta}
        conn.execute(_UPDATE, values | {"known": known.id, "owed": Owed.DELIVERY.value})
        for old in replaced.values():
            conn.execute(answers.update().filter_by(id=old.id).values(replaced=True, run_id=None))
        left = {old.run_id for old in replaced.values() if old.run_id}
        filing.touch(conn, left)
        if moved or meta != known.meta:
            filed = conn.execute(filing.FILED.where(answers.c.submission_id == known.id)).all()
            left |= filing.refile(conn, study, filed)
        if participant_id != known.participant_id:
            _leave(conn, known, participant_id, left)
        places = {slot: old.place or old.id for slot, old in replaced.items()}
        size = _add(conn, study, known.id, participant_id, occasion, new + (differing if final else []), places)
    return Receipt(known.id, name, len(new) + len(replaced), slots - {*conflicts}, conflicts, changed, [*left], size)


def _renamed(study: Stored, stored: Mapping[str, sa.Row], record: Submission) -> dict[str, sa.Row]:
    """Boxes that were piped under one id and recorded under another, as in a loop, and would count twice.

    One that no item reads is known by its names, or it would count twice once the mapping is mended.
    """
    recorded = [answer for answer in record.answers if not answer.slot.startswith(NAMED)]
    items = {answer.item_in(study.definition) for answer in recorded}
    names = {name.casefold() for answer in recorded for name in answer.fields}

    def is_recorded(fields: Sequence[str]) -> bool:
        item = filing.item_for(fields, study.definition)
        return item in items if item else not names.isdisjoint(map(str.casefold, fields))

    lacking = stored.keys() - {answer.slot for answer in record.answers}
    return {slot: stored[slot] for slot in lacking if is_recorded(stored[slot].fields)}


def _agreed(what: str, known: str, sent: str, unnamed: str, *, final: bool, may_name: bool) -> str:
    """The participant or the occasion after a later call. A call may name one that had no name, but not rename it."""
    if sent in (known, unnamed):
        return known
    if final or (known == unnamed and may_name):
        return sent
    raise Conflict(f"id: already used for another {what}, and nothing was stored. Give each submission its own id")


def _leave(conn: sa.Connection, known: sa.Row, new_participant_id: int, left: set[int]) -> None:
    """Leave no copy of a submission's answers under its old participant, where erasing the new would miss it."""
    scorebook.remove(conn, left)
    if known.excluded is not None:
        still_in = participants.update().filter_by(id=new_participant_id, excluded=None)
        conn.execute(still_in.values(excluded=known.excluded))
        scorebook.set_counted(conn, filing.runs_of(conn, [new_participant_id]), False)
    if not conn.scalar(sa.select(submissions.c.id).filter_by(participant_id=known.participant_id).limit(1)):
        scorebook.remove(conn, filing.runs_of(conn, [known.participant_id]))
        conn.execute(runs.delete().filter_by(participant_id=known.participant_id))
        conn.execute(participants.delete().filter_by(id=known.participant_id))


def _add(
    conn: sa.Connection,
    study: Stored,
    submission_id: int,
    participant_id: int,
    occasion: str,
    new: Sequence[Answer],
    places: dict[str, int],
) -> int:
    """Gives about the number of responses in the runs that the answers have joined."""
    if not new:
        return 0
    keys = {a.slot: (participant_id, occasion, item) for a in new if (item := a.item_in(study.definition))}
    joining: Counter[filing.RunKey] = Counter()
    for answer in new:
        if key := keys.get(answer.slot):
            joining[key] += len(answer.responses(study.definition.items[key[2]]))
    opened = filing.open_runs(conn, study.id, joining)
    rows = [
        {
            "submission_id": submission_id,
            "run_id": opened[keys[answer.slot]].id if answer.slot in keys else None,
            "slot": answer.slot,
            "fields": answer.fields,
            "text": answer.text,
            "whole": answer.whole,
            "rt": answer.rt if answer.rt is not None and isfinite(answer.rt) else None,
            "replaced": False,
            "place": places.get(answer.slot),
        }
        for answer in new
    ]
    conn.execute(_ADD_ANSWER, rows)
    filing.count_fields(conn, study.id, (answer.fields for answer in new))
    # A stamp is never below the run's size, so only a high one calls for a count.
    if large := [run.id for run in opened.values() if run.stamp > limits.RESPONSES]:
        for run in read_runs(conn, study.definition.items, study.version_ids, large):
            if len(run.responses) > limits.RESPONSES:
                raise TooLarge(
                    f"participant: has given {limits.RESPONSES:,} answers to `{run.item}`. Is everyone sending one id?"
                )
    return sum(run.stamp for run in opened.values())
