"""Qualtrics exports with one, two or three header rows, and any other table with one row a participant."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..platforms import qualtrics
from ..platforms.jspsych import later_id
from ..platforms.mapping import described_by, fields_of
from ..platforms.personal import asks_personal, is_personal
from ..platforms.qualtrics import BOX_NAME, SEEN_UNANSWERED, Field, field, is_box_name
from ..platforms.values import as_text
from ..study import Study
from .csv_text import NUMBER
from .found import Found
from .grid import Grid, key_of
from .tidy import listed, roles_of

# The columns that Qualtrics adds to every export. The oldest exports call the first ten V1 to V10.
_OWN = (
    "StartDate EndDate Status IPAddress Progress Durationinseconds Finished RecordedDate ResponseId ResponseSet "
    "RecipientLastName RecipientFirstName RecipientEmail ExternalReference ExternalDataReference LocationLatitude "
    "LocationLongitude LocationAccuracy DistributionChannel UserLanguage"
)
_NUMBERED = {
    "V1": "ResponseID",
    "V2": "ResponseSet",
    "V3": "FullName",
    "V4": "ExternalDataReference",
    "V5": "EmailAddress",
    "V6": "IPAddress",
    "V7": "Status",
    "V8": "StartDate",
    "V9": "EndDate",
    "V10": "Finished",
}
HEADER_NAMES = (*_OWN.split(), *_NUMBERED)

_OWN_KEYS = set(map(key_of, _OWN.split()))
# Old exports have single quotes here, and a spreadsheet may have curled or doubled either kind.
_IMPORT_ID = re.compile(r"\s*\{\W*ImportId\W*:\W*([^\"'“”‘’\\]*)", re.IGNORECASE)
_NUMBER = re.compile(NUMBER)
# A matrix's rows have the import ids of a form's boxes. They hold numbers, or a few labels over and over.
_LABELS, _USES_A_LABEL = 11, 8


def read_responses(found: Found, responses: list[Any]) -> None:
    """The responses of a JSON export, which have the API's shape."""
    for response in responses:
        submission = qualtrics.submission(found.study, response)
        found.add(submission)
        found.fields |= fields_of(found.study, submission)


def _has_own_columns(grid: Grid) -> bool:
    return len(set(map(key_of, grid.names)) & _OWN_KEYS) > 1 or _is_numbered(grid)


def _is_numbered(grid: Grid) -> bool:
    """SPSS and R call columns V1, V2 too, but theirs hold no response ids."""
    places = [place for place, name in enumerate(grid.names) if name.upper() == "V1"]
    return any(re.match(r"R_|ResponseID", row[place], re.IGNORECASE) for row in grid.rows[:2] for place in places)


def is_export(study: Study, grid: Grid) -> bool:
    return (
        _has_own_columns(grid)
        or has_import_ids(grid)
        or any(name.casefold() in study.item_by_field or is_box_name(study, name) for name in grid.names)
    )


def has_import_ids(grid: Grid) -> bool:
    return any(map(_is_import_row, grid.rows[:2]))


def _is_import_row(row: list[str]) -> bool:
    return any(map(_IMPORT_ID.match, row))


def header_rows(grid: Grid) -> tuple[list[str], list[str], list[list[str]]]:
    """Each column's question text and import id, "" where the file has lost that row, and the rows of responses."""
    blank = [""] * len(grid.names)
    first, second = [*grid.rows[:2], blank, blank][:2]
    if _is_import_row(first):
        questions, imports = blank, first
    elif _is_import_row(second):
        questions, imports = first, second
    elif _is_question_row(grid.names, first) and not _is_question_row(grid.names, second):
        questions, imports = first, blank
    else:
        questions = imports = blank
    ids = [match[1] if (match := _IMPORT_ID.match(cell)) else "" for cell in imports]
    # A choice's column shares its import id with the other choices of its question.
    ids = [f"{id}:{place}" if "choiceId" in imports[place] else id for place, id in enumerate(ids)]
    return questions, ids, [row for row in grid.rows if row != questions and row != imports]


def _is_question_row(names: list[str], row: list[str]) -> bool:
    """In any language, a response has digits in its dates, or an id that starts with R_."""
    cells = {key_of(name): cell.strip() for name, cell in zip(names, row, strict=True)}
    if key_of(cells.get("v1")) == "responseid":
        return True
    marks = [cells[key] for key in ("responseid", "startdate", "recordeddate", "enddate") if cells.get(key)]
    return bool(marks) and not any(re.search(r"\d|^R_", cell, re.IGNORECASE) for cell in marks)


def _field(study: Study, name: str, question: str, import_id: str, cells: Counter[str]) -> Field:
    is_box = bool(BOX_NAME.fullmatch(name)) and (name.upper().endswith("_TEXT") or " - " in question)
    place = field(import_id, name, boxed=is_box or is_box_name(study, name))
    # Embedded data has its own name for a question.
    is_question = key_of(name) not in _OWN_KEYS and name != question.strip() and not asks_personal(question)
    worded = [count for cell, count in cells.items() if cell.strip() and not _NUMBER.fullmatch(cell.strip())]
    is_scale = len(worded) <= _LABELS and sum(worded) >= _USES_A_LABEL * len(worded)
    is_text = place.is_text and is_question and (not is_scale or place.slot.endswith("_TEXT"))
    return place._replace(is_text=is_text)


def _check_names(study: Study, names: list[str], fields: list[Field]) -> None:
    """A column's name may be another's too, or another's import id. Reading both would pool two questions."""
    wanted = {*study.item_by_field, *map(str.casefold, described_by(study))}
    claims: dict[str, list[tuple[str, Field]]] = {}
    for name, place in zip(names, fields, strict=True):
        if first := next((alias for alias in map(str.casefold, place.names) if alias in wanted), None):
            claims.setdefault(first, []).append((name, place))
    for first, columns in claims.items():
        if len(columns) > 1 and (own := next((name for name, _ in columns if name.casefold() == first), None)):
            known = ", ".join(
                f"{name} ({place.names[0]})" if place.names[0] != name else name for name, place in columns
            )
            raise InputError(f"`{own}` fits several columns: {known}. Name one by its import id, or rename it")


def _places(fields: list[Field], wanted: Iterable[str]) -> list[int]:
    keys = set(map(str.casefold, wanted))
    return [place for place, column in enumerate(fields) if not keys.isdisjoint(map(str.casefold, column.names))]


def read_export(found: Found, grid: Grid) -> None:
    study = found.study
    questions, import_ids, rows = header_rows(grid)
    if not any(import_ids) and _is_numbered(grid):
        import_ids = [_NUMBERED.get(name.upper(), "") for name in grid.names]
    # R writes NA for an empty cell. Qualtrics never does in its own columns. Without those, R's row names tell.
    own = [place for place, name in enumerate(grid.names) if key_of(name) in _OWN_KEYS]
    is_from_r = any(row[place] == "NA" for row in rows for place in own) if own else grid.names[0] == ""
    empty = {"", "NA"} if is_from_r else {""}
    fields = [
        _field(study, *header, Counter(row[place] for row in rows if row[place] not in empty))
        for place, header in enumerate(zip(grid.names, questions, import_ids, strict=True))
    ]
    _check_names(study, grid.names, fields)
    found.fields |= {name for place in fields if not any(map(is_personal, place.names)) for name in place.names}
    if study.fields.occasion and not (study.fields.participant or _places(fields, qualtrics.RESPONSE_ID)):
        named = study.fields.model_copy(update={"participant": roles_of(grid.names).get("participant")})
        study = study.model_copy(update={"fields": named})
    ids = _ids(study, grid.names, fields, rows)
    read = _places(fields, study.item_by_field)
    # Most of a survey's columns are ratings, which need not be looked at again for each response.
    used = {*read, *_places(fields, [*described_by(study), *qualtrics.KIND_FIELDS])}
    used = [place for place, column in enumerate(fields) if column.is_text or place in used]
    is_qualtrics = _has_own_columns(grid) or any(import_ids)
    for id, row in zip(ids, rows, strict=True):
        values = [(fields[place], as_text(row[place])) for place in used if row[place] not in empty]
        submission = qualtrics.assemble(study, [(field("_recordId"), id), *values])
        # In a table of someone's own making, `status` may mean anything.
        found.add(submission if is_qualtrics else replace(submission, kind="real"))
    marks_blanks = any(SEEN_UNANSWERED.fullmatch(cell) for row in rows for cell in row if cell[:1] == "-")
    if not marks_blanks and any(row[place] in empty for row in rows for place in read):
        found.note(
            "An empty cell may be a question that was never shown, so it gets no score. For a question that was seen "
            'and left blank to score 0, export with "Recode seen but unanswered questions as -99".'
        )


def _ids(study: Study, names: list[str], fields: list[Field], rows: list[list[str]]) -> list[str]:
    """Each row's response id or, in a table without them, its participant and occasion."""

    def column(*wanted: str | None) -> list[str] | None:
        places = _places(fields, filter(None, wanted))
        return [as_text(row[places[0]]) for row in rows] if places else None

    if (ids := column(*qualtrics.RESPONSE_ID)) is None:
        if (ids := column(study.fields.participant or roles_of(names).get("participant"))) is None:
            raise InputError(f"no column holds a ResponseId or a `participant`. The columns: {listed(names)}")
        if study.fields.participant and (occasions := column(study.fields.occasion)):
            ids = [id and later_id(id, occasion) for id, occasion in zip(ids, occasions, strict=True)]
    if "" in ids:
        raise InputError(f"response {ids.index('') + 1} under the header has no id: give it one, or remove the row")
    return ids
