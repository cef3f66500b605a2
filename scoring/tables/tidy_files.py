"""A tidy table as a study's submissions. Its `item`, `prompt` or `word` column says which item each row answers."""

from collections import Counter

from ..columns import LEVELS, SERVICE
from ..errors import InputError
from ..platforms.jspsych import later_id
from ..platforms.mapping import NAMED
from ..platforms.personal import holds_address, is_personal, looks_personal
from ..platforms.values import number_in
from ..study import Study
from ..submission import Answer, Kind, Submission
from .found import Found
from .grid import Grid, key_of
from .tidy import TASKS, check_repeats, listed, roles_of

_ITEM = ("item", "prompt", "word", "object", "cue", "targetword")
_KINDS: dict[str, Kind] = {"preview": "preview", "test": "test", "spam": "spam"}


def is_tidy(names: list[str]) -> bool:
    return "response" in roles_of(names) and any(key_of(name) in _ITEM for name in names)


def _items_by_subject(study: Study) -> dict[str, str]:
    counts = Counter(item.subject for item in study.items.values())
    return {item.subject: name for name, item in study.items.items() if counts[item.subject] == 1}


def read_rows(found: Found, grid: Grid) -> None:
    study = found.study
    places = {key_of(name): place for place, name in enumerate(grid.names) if name and not is_personal(name)}
    roles = roles_of(grid.names)
    for role, field in (("participant", study.fields.participant), ("occasion", study.fields.occasion)):
        # Our own tables have these under our names, whatever the platform called them.
        if field and (key_of(field) in places or key_of(roles.get(role)) == role):
            found.fields.add(field)
            roles[role] = field if key_of(field) in places else roles[role]
    check_repeats(grid.names, [*roles.values(), *_ITEM])
    if "participant" not in roles:
        raise InputError(f"with a study, a table needs a `participant` column. Its columns: {listed(grid.names)}")

    def cell(row: list[str], name: str | None) -> str:
        return row[places[key]].strip() if (key := keys.get(name or "")) in places and key else ""

    keys = {name: key_of(name) for name in (*grid.names, *roles.values(), *_ITEM, *study.fields.meta)}
    # Only in our own output do these two have our meaning.
    keys |= {name: name if "scorer" in places else "" for name in ("submission", "kind")}
    groups: dict[tuple[str, str, str], list[list[str]]] = {}
    occasions: dict[str, str] = {}
    for number, row in enumerate(grid.rows, 1):
        participant, occasion = cell(row, roles["participant"]), cell(row, roles.get("occasion"))
        if not participant or not any(cell(row, name) for name in _ITEM):
            raise InputError(f"row {number} under the header has no {'item' if participant else 'participant'}")
        occasion = occasions.setdefault(occasion.casefold(), occasion)
        groups.setdefault((cell(row, "submission"), participant, occasion), []).append(row)

    # In anyone else's table, a column such as `status` or `tone` is theirs, and is kept.
    taken = {*roles.values(), *((*LEVELS["response"], *SERVICE) if "scorer" in places else ())}
    meta = [name for name in study.fields.meta if key_of(name) in places] + [
        name
        for name in grid.names
        if name
        and key_of(name) not in {*map(key_of, (*taken, *study.fields.meta)), *_ITEM}
        and not looks_personal(name)
        and all(len({cell(row, name) for row in rows}) == 1 for rows in groups.values())
    ]
    found.fields.update(meta)
    by_subject, response = _items_by_subject(study), places[key_of(roles["response"])]
    strays = Counter[str]()
    for (sent, participant, occasion), rows in groups.items():
        trials = [(next(filter(None, (cell(row, name) for name in _ITEM))).casefold(), row) for row in rows]
        trials = [(item, number_in(cell(row, roles.get("trial"))), row) for item, row in trials]
        unnumbered = {item for item, trial, _ in trials if trial is None}
        rows = [row for *_, row in sorted(trials, key=lambda entry: 0 if entry[0] in unnumbered else entry[1] or 0)]
        answers, counts = [], Counter[str]()
        for row in rows:
            names = [text for name in _ITEM if (text := cell(row, name))]
            names += filter(None, (by_subject.get(" ".join(name.lower().split())) for name in list(names)))
            item = names[0].casefold()
            # The rows of our own export stand back for the submission's first-hand answers, if it still has them.
            slot = f"{NAMED if sent else ''}{item}/{counts[item]}"
            counts[item] += 1
            rt = number_in(cell(row, roles.get("rt")))
            answers.append(Answer(slot, tuple(dict.fromkeys(names)), row[response], True, rt))
            found.fields.update(names)
            if not (name := answers[-1].item_in(study)):
                strays[names[0]] += 1
            elif (task := TASKS.get(key_of(cell(row, roles.get("task"))))) not in (None, study.items[name].task):
                raise InputError(
                    f"a row gives `{names[0]}` the task `{task}`, but in the study it is `{study.items[name].task}`: "
                    "add an item for it, and name that in an `item` column"
                )
        values = {name: "; ".join(dict.fromkeys(filter(None, (cell(row, name) for row in rows)))) for name in meta}
        found.add(
            Submission(
                id=sent or (later_id(participant, occasion) if occasion else participant),
                participant=participant,
                answers=answers,
                occasion=occasion,
                meta={name: text for name, text in values.items() if text and not holds_address(text)},
                kind=_KINDS.get(cell(rows[0], "kind"), "real"),
            )
        )
    if strays:
        counts = listed([f"{name} ({count})" for name, count in strays.items()])
        found.note(f"Rows that name no item of the study are not scored: {counts}.")
