"""A paragraph for a paper's Methods section, true of the study's current revision and of nothing else."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sqlalchemy as sa

from ...scoring import Item
from .. import revisions, tallies
from ..schema import OVERRULED, answers, participants, runs
from ..scorebook import COUNTED
from ..service import Service
from ..stored import Stored
from . import examples, roster

# Each by the words that cite it in the text.
REFERENCES = {
    "Collins-Thompson and Callan (2007)": "Collins-Thompson, K., & Callan, J. (2007). Automatic and human scoring of "
    "word definition responses. In Proceedings of NAACL HLT 2007 (pp. 476–483).",
    "Harbison and Haarmann (2014)": "Harbison, J. I., & Haarmann, H. (2014). Automated scoring of originality using "
    "semantic representations. In Proceedings of the Annual Meeting of the Cognitive Science Society.",
    "Organisciak et al. (2023)": "Organisciak, P., Acar, S., Dumas, D., & Berthiaume, K. (2023). Beyond semantic "
    "distance: Automated scoring of divergent thinking greatly improves with large language models. Thinking Skills "
    "and Creativity, 49, 101356.",
}
# More items than this are counted and not named.
NAMED = 8


class Methods(NamedTuple):
    paragraph: str
    references: list[str]


def _listed(texts: Iterable[str]) -> str:
    *most, last = texts
    return f"{', '.join(most)}{',' * (len(most) > 1)} and {last}" if most else last


def _named(items: Iterable[Item], noun: str) -> str:
    subjects = list(dict.fromkeys(f"“{item.prompt or item.word}”" for item in items))
    if len(subjects) > NAMED:
        return f"{len(subjects)} {noun}s"
    return f"the {noun}{'s' * (len(subjects) > 1)} {_listed(subjects)}"


def _share(conn: sa.Connection, study: Stored, names: Iterable[str], flags: Iterable[str]) -> str:
    """How many of the items' responses have those flags. A blank box is no response."""
    counts = sum((Counter(tallies.flags(conn, study.versions[name].id)) for name in names), Counter())
    given = counts.total() - counts["blank"]
    return f" ({sum(counts[flag] for flag in flags):,} of {given:,})" if given else ""


def _ideas(conn: sa.Connection, study: Stored, items: dict[str, Item]) -> Iterator[str]:
    invalid = _share(conn, study, items, ("dont_know", "gibberish", "echo", "not_english", "too_long"))
    yield (
        f"For {_named(items.values(), 'prompt')}, the originality of each idea (1 to 5) was predicted by a model "
        "built on small transformer networks, which was trained on human ratings compiled by Organisciak et al. (2023) "
        "and on model-labelled examples."
    )
    seen = {name: examples.extremes(conn, study.versions[name].id, 1, highest=True) for name in items}
    if new := [items[name] for name, found in seen.items() if found and not found[0].row["prompt_known"]]:
        yield f"The model had not been trained on human ratings for {_named(new, 'prompt')}."
    yield (
        f"Ideas flagged as non-answers, gibberish, echoes of the prompt, not in English, or too long{invalid} and "
        f"repeats of a participant’s own ideas{_share(conn, study, items, ['duplicate'])} were not counted. Fluency "
        "was the number of remaining ideas, flexibility the estimated number of kinds of idea among them, elaboration "
        "their mean number of words, and a participant’s originality the mean over them (or over the best three, for "
        "top-3 originality)."
    )
    space = "our own corpus" if study.definition.space else "a sample of English Wikipedia"
    yield (
        "Similarities by pointwise mutual information and latent semantic analysis followed Harbison and Haarmann "
        f"(2014), and were computed from {space}."
    )
    by_size: dict[str, list[Item]] = {}
    for item in items.values():
        if norms := item.norms:
            size = f"{norms.participants:,} participants" if norms.participants else f"{norms.answers:,} answers"
            by_size.setdefault(size, []).append(item)
    if by_size:
        sizes = _listed(f"{size} for {_named(normed, 'prompt')}" for size, normed in by_size.items())
        yield f"Rarity and in-sample originality used norms from {sizes}."


def _definitions(conn: sa.Connection, study: Stored, items: dict[str, Item]) -> Iterator[str]:
    zeros = _share(conn, study, items, ("dont_know", "gibberish", "echo"))
    unscored = _share(conn, study, items, ("not_english", "too_long"))
    yield (
        f"Definitions of {_named(items.values(), 'word')} were compared with reference definitions by a model built on "
        "a small transformer network and trained on human-rated and model-labelled examples. They were scored "
        "on the scale of Collins-Thompson and Callan (2007), from 0 (wrong) to 3 (all aspects of the "
        "meaning). Blank answers scored 0, as did those flagged as “don’t know”, gibberish, or an echo of the word"
        f"{zeros}; those flagged as not in English or too long{unscored} had no score. A participant’s score was "
        "that of their latest answer to the word on each occasion."
    )


def _overruled(conn: sa.Connection, study: Stored) -> int:
    """Few answers are overruled, so the query starts from them and not from the study's runs."""
    theirs = sa.exists().where(
        runs.c.id == answers.c.run_id, participants.c.id == runs.c.participant_id, runs.c.study_id == study.id, COUNTED
    )
    return sum(map(len, conn.scalars(sa.select(answers.c.overruled).where(OVERRULED, theirs))))


def write(service: Service, study: Stored) -> Methods:
    scorer = service.scorer(study.definition.space)
    # Norms and calibrations from other models are not applied, so they must not be reported.
    items = {name: scorer.usable(item) for name, item in study.definition.items.items()}
    with service.store.read() as conn:
        program = revisions.read(conn, study, None).program
        models = sorted({scorer.instruments.version(is_definition=item.is_definition) for item in items.values()})
        sentences = [
            f"Free-text answers were scored automatically with Scorehook {program} (study revision {study.revision}; "
            f"model fingerprint{'s' * (len(models) > 1)} {_listed(models)}), "
            "which first corrected likely typing errors."
        ]
        for describe, is_definition in ((_ideas, False), (_definitions, True)):
            if some := {name: item for name, item in items.items() if item.is_definition == is_definition}:
                sentences += describe(conn, study, some)
        for item in items.values():
            if item.calibration and (report := item.calibration.report):
                before, after = (f"{r:.2f}".replace("0.", ".") for r in (report.before, report.after))
                sentences.append(
                    f"Calibrated scores for “{item.prompt or item.word}” were fitted to {report.ratings:,} rated "
                    f"answers, with which they correlated at r = {after} in five-fold cross-validation "
                    f"(r = {before} before calibration)."
                )
        if overruled := _overruled(conn, study):
            sentences.append(f"The validity of {overruled:,} answer{'s' * (overruled > 1)} was decided by hand.")
        if excluded := roster.headcount(conn, study).excluded:
            sentences.append(f"These counts leave out {excluded:,} excluded participant{'s' * (excluded > 1)}.")
    paragraph = " ".join(sentences)
    return Methods(paragraph, [reference for cited, reference in REFERENCES.items() if cited in paragraph])
