"""A file that comes before its study: what it holds, and the study that its columns make once they are confirmed."""

import re
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from itertools import count, islice

from . import limits
from .errors import InputError
from .platforms.draft import Suggestion, name_for, suggestions
from .platforms.qualtrics import BOX_NAME
from .platforms.survey import Question, Survey
from .study import Fields, Item, Study
from .submission import Answer
from .tables import jspsych_files, qualtrics_files, tidy_files
from .tables.formats import json_documents, text_of
from .tables.found import Found
from .tables.grid import Grid, grid_of, key_of
from .tables.sources import files_in, located
from .tables.submissions import check_fields, find
from .tables.tidy import TIDY_NAMES, roles_of
from .tidy_scores import item_from

# The roles that the researcher gives to columns. `item` holds the prompt, the word or the item's name.
ROLES = ("participant", "item", "response", "reference", "task", "occasion", "trial", "rt")

# With an item that reads nothing, every text answer is kept as unread.
_NO_ITEMS = Study(items={"no item": Item(prompt="none")})
_CLAIMED = set(map(key_of, TIDY_NAMES))


def free_name(label: str, taken: Mapping[str, Item]) -> str:
    name, used = name_for(label) or "item", set(map(str.casefold, taken))
    return next(free for n in count(1) if (free := name if n == 1 else f"{name}_{n}").casefold() not in used)


class Upload:
    """`table` is set for a single table of someone's own making, whose layout and columns only its owner knows."""

    def __init__(self, data: bytes, name: str) -> None:
        self.data, self.name = data, name
        self.table: Grid | None = None
        self.names: list[str] = []
        self._questions: dict[str, tuple[str, str]] = {}
        (file, content), *others = islice(files_in(data, name), 2)
        with located(file):
            text = text_of(content)
            if others or (text and json_documents(text)):
                return
            grid = grid_of(content, text, [*TIDY_NAMES, *qualtrics_files.HEADER_NAMES, *jspsych_files.HEADER_NAMES])
            if not grid.rows:
                raise InputError("it has no rows under its header")
        self.names = grid.names
        if qualtrics_files.is_export(_NO_ITEMS, grid):
            questions, ids, _ = qualtrics_files.header_rows(grid)
            for column, question, id in zip(grid.names, questions, ids, strict=True):
                self._questions |= dict.fromkeys([column, id], (column, question))
        elif not jspsych_files.is_trials(grid.names):
            self.table = grid

    def guessed_roles(self, study: Study | None = None) -> dict[str, str]:
        names = self.table.names if self.table else []
        roles, by_key = roles_of(names), {key_of(name): name for name in names}
        # A study knows its items by name. Without one, it is the prompt or the word that makes an item.
        named = by_key.get("item") if study else None
        roles["item"] = named or roles.get("word") or roles.get("prompt") or ""
        for role in ("participant", "occasion") if study else ():
            if column := by_key.get(key_of(getattr(study and study.fields, role) or "") or " "):
                roles[role] = column
        return {role: roles.get(role, "") for role in ROLES}

    def by_rows(self, roles: Mapping[str, str], task: str, study: Study | None = None) -> Found:
        """Read the table as one response a row. Without a study, the result has one with an item a question."""
        assert self.table
        names, rows = self.table
        places = {role: names.index(column) for role, column in roles.items() if column and column in names}
        for role, what in (("response", "the answers"), ("item", "the prompt or word that each row answers")):
            if role not in places:
                raise InputError(f"choose the column that holds {what}")
        if twice := [names[place] for place, n in Counter(places.values()).items() if n > 1]:
            raise InputError(f"the column `{twice[0]}` is chosen twice")
        cells = {role: [row[place] for row in rows] for role, place in places.items()}
        if "participant" not in cells:
            # Named for the file too, or the first row of another would be taken for the same person.
            file = sha256(self.data).hexdigest()[:8]
            cells["participant"] = [f"row {number} of {file}" for number in range(1, len(rows) + 1)]
        if study is None:
            study, cells["item"] = _items(cells, task)
        # Any other column comes along, unless its name would win it a role that the researcher did not give it.
        for place, name in enumerate(names):
            if name and place not in places.values():
                cells.setdefault(f"{name}_input" if key_of(name) in _CLAIMED else name, [row[place] for row in rows])
        found = Found(study.model_copy(update={"fields": Fields(meta=study.fields.meta)}))
        tidy_files.read_rows(found, Grid(list(cells), list(map(list, zip(*cells.values(), strict=True)))))
        check_fields(found)
        return found

    def by_fields(self, study: Study) -> Found:
        """Read a platform's file, or a table with one row a participant."""
        found = find(self.data, study, self.name)
        check_fields(found)
        return found

    def boxes(self, fields: Fields) -> list[Suggestion]:
        """The file's text fields, each with a guess at its item. Where there is no question, `text` is an answer."""
        found: dict[str, Question] = {}
        for answer in self._answers(fields):
            field = _field_of(answer)
            if answer.text.strip() and field not in found:
                column, text = next(filter(None, map(self._questions.get, answer.fields)), (field, ""))
                label = column if field == answer.fields[0] else re.sub(r"_\d+$", "", column)
                found[field] = Question(field, label, text or f"For example: {answer.text[:200]}", {})
        if not found:
            raise InputError(f"{self.name}: it has no column of text answers")
        return suggestions(Survey("", "", list(found.values()), []))

    def _answers(self, fields: Fields) -> list[Answer]:
        if not self.table:
            found = find(self.data, _NO_ITEMS.model_copy(update={"fields": fields}), self.name)
            return [answer for submission in found.submissions.values() for answer in submission.answers]
        names, rows = self.table
        described = {fields.participant, fields.occasion, *fields.meta, roles_of(names).get("participant"), ""}
        stems = {name: match[1] for name in names if (match := BOX_NAME.fullmatch(name))}
        shared = Counter(stems.values())
        return [
            Answer(name, (name, stems[name]) if shared[stems.get(name, "")] > 1 else (name,), text)
            for place, name in enumerate(names)
            if name not in described and (text := next((r[place] for r in rows if any(map(str.isalpha, r[place]))), ""))
        ]


def _field_of(answer: Answer) -> str:
    """The numbered boxes of a form go by the name that they share."""
    own = answer.fields[0]
    return next((name for name in answer.fields if own.startswith(name) and re.search(r"\d", own[len(name) :])), own)


def _items(cells: Mapping[str, list[str]], task: str) -> tuple[Study, list[str]]:
    """A study of the table's questions, and the name of each row's item."""
    blank = [""] * len(cells["item"])
    items: dict[str, Item] = {}
    by_question: dict[str, str] = {}
    by_cells: dict[tuple[str, ...], str] = {}
    keys = list(zip(cells.get("task", blank), cells["item"], cells.get("reference", blank), strict=True))
    for number, key in enumerate(keys, 1):
        if key not in by_cells:
            own_task, subject, reference = (cell.strip() for cell in key)
            own_task, reference = ("" if cell == "NA" else cell for cell in (own_task, reference))
            own_task = own_task or ("definition" if reference else task)
            try:
                if not subject:
                    raise InputError("it has no prompt or word")
                if own_task.lower() == "definition" and not reference:
                    raise InputError(
                        f"`{subject[:60]}` has no reference definition. Choose the column that holds them, or make "
                        "the study in the form first and then import this file into it"
                    )
                item = item_from(own_task, subject, "", reference)
            except InputError as error:
                raise InputError(f"row {number} under the header: {error}") from None
            if item.question not in by_question:
                name = by_question[item.question] = free_name(item.subject, items)
                items[name] = item
                if len(items) > limits.ITEMS:
                    raise InputError(f"the table has over {limits.ITEMS:,} prompts or words: is that the right column?")
            by_cells[key] = by_question[item.question]
    return Study.parse({"items": items}), [by_cells[key] for key in keys]
