"""Every column that Scorehook writes, in order, with its meaning. Exports, codebooks and the docs' test read this."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from .errors import InputError

Row = dict[str, Any]


class Column(NamedTuple):
    type: type
    meaning: str


FLAGS = ("blank", "dont_know", "gibberish", "echo", "duplicate", "not_english", "too_long")

_POINTS = {"prompt": "the prompt", "common": "the common words"}
_METHODS = {
    "ave_pmi": "mean pairwise PMI",
    "prod_pmi": "log10 of the product of pairwise PMIs",
    "w1_pmi": "PMI of the first words",
    "lsa": "cosine of LSA centroids",
}
SIMILARITIES = {
    f"{method}_{point}": Column(float, f"Similarity to {compared}: {how}")
    for point, compared in _POINTS.items()
    for method, how in _METHODS.items()
}
_RESPONSE = {"response": Column(str, "The answer as typed")}
_FLAG = {"flag": Column(str, f"Why the answer does not count, if it does not: {', '.join(FLAGS)}")}
_SCORER = {"scorer": Column(str, "Fingerprint of the item, models, spaces, norms and calibration behind the score")}
_NORMS = {"norms": Column(str, "Where the common words and rarity came from")}

KEYS = {
    "submission": Column(str, "Id of the submission that brought the answer"),
    "participant": Column(str, "Id of the participant"),
    "occasion": Column(str, "When the answer was given, such as pre or post"),
    "item": Column(str, "Name of the item"),
    "rt": Column(float, "Response time in milliseconds, where the platform gives one"),
    "revision": Column(int, "The study's revision that the scores belong to"),
}
IDEA = {
    "position": Column(int, "Place of the idea among the participant's ideas for the item, from 1"),
    **_RESPONSE,
    "originality": Column(float, "Predicted mean human rating of originality, 1 to 5"),
    "originality_calibrated": Column(float, "Originality on the researcher's own scale"),
    "originality_in_sample": Column(float, "Originality informed by how rare the idea is in the norms, 1 to 5"),
    "rarity": Column(float, "How rare the idea is in the norms, 0 to 1"),
    "elaboration": Column(int, "Number of words"),
    "flexibility_gain": Column(float, "What the idea adds to the participant's flexibility"),
    **_FLAG,
    **SIMILARITIES,
    "prompt_known": Column(bool, "Whether the prompt was in the originality model's training data"),
    **_NORMS,
    **_SCORER,
}
DEFINITION = {
    "trial": Column(int, "Place of the answer among the participant's answers to the word, from 1"),
    **_RESPONSE,
    "definition": Column(float, "Predicted human score of the definition, 0 to 3"),
    "definition_label": Column(int, "Whole score: 0 wrong, 1 some partial aspect, 2 a major aspect, 3 all aspects"),
    "definition_calibrated": Column(float, "The definition's score on the researcher's own scale"),
    **_FLAG,
    "covered": Column(str, "Parts of the reference that the answer covered"),
    "missed": Column(str, "Parts of the reference that the answer missed"),
    "tone": Column(str, "Whether the answer caught or missed the word's positive or negative tone, if it has one"),
    "markov": Column(float, "Log probability of the reference given the answer, by Markov chain"),
    "lsa": Column(float, "Cosine of the LSA centroids of answer and reference"),
    "lsa_markov": Column(float, "Weighted sum of the normalised LSA and Markov scores"),
    "cosine": Column(float, "Cosine of the tf-idf vectors of answer and reference"),
    **_SCORER,
}
# These hold text from a reference, so the submit key never gets them.
FROM_REFERENCE = ("covered", "missed")

IDEA_SUMMARY = {
    "responses": Column(int, "Number of ideas or definitions given"),
    "fluency": Column(int, "Number of valid, distinct ideas"),
    "flexibility": Column(float, "Number of kinds of idea"),
    "originality_top3": Column(float, "Mean originality of the best three ideas"),
    **{
        name: Column(float, f"Mean over valid, distinct ideas of: {IDEA[name].meaning}")
        for name in ("originality", "originality_calibrated", "originality_in_sample", "rarity", "elaboration")
    },
    **{name: Column(float, f"Mean over valid, distinct ideas of: {c.meaning}") for name, c in SIMILARITIES.items()},
    "prompt_known": IDEA["prompt_known"],
    **_NORMS,
    **_SCORER,
}
# A word's summary is its latest answer.
DEFINITION_SUMMARY = {"responses": IDEA_SUMMARY["responses"], **DEFINITION}

# Only in a running study's exports.
SERVICE = {
    "status": Column(str, "scored; pending; failed; or unscored, where this revision ended without a score for it"),
    "kind": Column(str, "real, preview, test or spam"),
    "excluded": Column(str, "Why the participant is excluded, if they are"),
}

LEVELS = {"response": KEYS | IDEA | DEFINITION, "participant": KEYS | IDEA_SUMMARY | DEFINITION_SUMMARY}


def score_columns(level: str, *, ideas: bool, definitions: bool) -> list[str]:
    """The score columns of a table that holds those kinds of item."""
    if level not in LEVELS:
        raise InputError(f"the level must be `response` or `participant`, not `{level}`")
    of_ideas, of_definitions = (IDEA, DEFINITION) if level == "response" else (IDEA_SUMMARY, DEFINITION_SUMMARY)
    names = [*(of_ideas if ideas else []), *(of_definitions if definitions else [])]
    return [*dict.fromkeys(name for name in names if name != "scorer"), "scorer"]


def beside(names: Iterable[str], ours: Collection[str]) -> dict[str, str]:
    """What to call the user's own columns beside ours: each keeps its name, or gains `_input` where that is taken."""
    renamed = {name: name for name in names}
    for name in renamed:
        if name.casefold() in ours:
            free = f"{name}_input"
            while free in renamed:
                free += "_input"
            renamed[name] = free
    return renamed
