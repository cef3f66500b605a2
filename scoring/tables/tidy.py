"""Tidy tables: one response a row, under the column names that people already use."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, get_args

from ..errors import InputError
from ..study import Task
from .grid import key_of

# Each role's names. Where a table has several, the first listed wins: beside `participant`, `id` numbers the rows.
ROLES = {
    "response": ("response", "answer", "idea"),
    "prompt": ("prompt", "object", "cue", "item"),
    "task": ("task",),
    "word": ("word", "target_word"),
    "reference": ("reference", "reference_definition"),
    "participant": (
        *("participant", "participant_id", "participant_number", "participant_code", "respondent", "respondent_id"),
        *("subject", "subject_id", "subject_number", "subject_nr", "subj", "subj_id", "prolific_pid", "prolific_id"),
        *("worker_id", "pid", "id"),
    ),
    "occasion": ("occasion", "phase", "timepoint", "wave", "session"),
    "rt": ("rt", "response_time"),
    "trial": ("trial",),
    "rating": ("rating", "human_rating"),
}
TIDY_NAMES = tuple(name for names in ROLES.values() for name in names)
_USES = ("aut", "alternateuses", "alternativeuses", "unusualuses")
TASKS: dict[str, str] = {name: "uses" if name in _USES else name for name in (*get_args(Task), *_USES)}
RAW_EXPORT = "this is a platform's raw export: say which fields hold the answers, with --study STUDY.toml"


def check_repeats(columns: Iterable[Any], wanted: Collection[str]) -> None:
    counts = Counter(map(key_of, columns))
    if name := next((name for name in wanted if counts[key_of(name)] > 1), None):
        raise InputError(f"{counts[key_of(name)]} columns are called `{name}`: rename all but the one to use")


def roles_of(columns: Iterable[Any]) -> dict[str, Any]:
    by_key = {key_of(column): column for column in columns}
    found = {role: [by_key[key] for key in map(key_of, names) if key in by_key] for role, names in ROLES.items()}
    # Ocsai's tables call the task `type`. In any other, that may be the type of anything.
    if "type" in by_key and by_key.keys() & {"question", "language"}:
        found["task"].append(by_key["type"])
    # A Qualtrics export that was made long in R or SPSS.
    if found["response"] and "responseid" in by_key:
        found["participant"].append(by_key["responseid"])
    return {role: matches[0] for role, matches in found.items() if matches}


def tidy_columns(columns: Iterable[Any]) -> dict[str, str]:
    """The column that plays each role in the table, for the roles that it has."""
    columns = list(columns)
    roles = roles_of(columns)
    check_repeats(columns, list(map(str, roles.values())))
    if "response" in roles and roles.keys() & {"prompt", "reference"}:
        return roles
    keys = set(map(key_of, columns))
    if "trialtype" in keys or ("response" not in roles and keys & {"responseid", "v1"}):
        raise InputError(RAW_EXPORT)
    if "response" not in roles:
        lacking = "`response` column: rename the one with the answers, or give a study if each item has its own"
    elif "word" in roles:
        lacking = "`reference` column, with each word's right definition (`scorehook senses WORD` lists WordNet's)"
    else:
        lacking = "`prompt` column, nor `word` and `reference`"
    raise InputError(f"the table has no {lacking}. Its columns: {listed(columns)}")


def listed(columns: Collection[Any]) -> str:
    return ", ".join(str(column)[:40] for column in list(columns)[:40]) + ", …" * (len(columns) > 40)
