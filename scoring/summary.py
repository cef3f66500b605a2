"""A participant's scores on one item, from the scores of their answers."""

from collections.abc import Sequence
from math import fsum

from .columns import DEFINITION_SUMMARY, IDEA_SUMMARY, SIMILARITIES, Row

MEANS = ("originality", "originality_calibrated", "originality_in_sample", "rarity", "elaboration", *SIMILARITIES)


def rounded(value: float) -> float:
    """Six significant digits: more than any score can claim, and few enough to survive every file format."""
    return float(f"{value:.6g}")


def _mean(values: Sequence[float]) -> float | None:
    return rounded(fsum(values) / len(values)) if values else None


def summarise(rows: Sequence[Row], *, is_definition: bool) -> Row:
    """No rows means that the item was never shown, and leaves every score empty."""
    if not rows:
        return dict.fromkeys(DEFINITION_SUMMARY if is_definition else IDEA_SUMMARY)
    responses = sum(row["flag"] != "blank" for row in rows)
    if is_definition:
        return {"responses": responses, **{name: rows[-1][name] for name in DEFINITION_SUMMARY if name != "responses"}}
    counted = [row for row in rows if row["flag"] is None]

    def known(name: str) -> list[float]:
        return [row[name] for row in counted if row[name] is not None]

    best = sorted(known("originality"))[-3:]
    return {
        "responses": responses,
        "fluency": len(counted),
        "flexibility": round(fsum(known("flexibility_gain")), 3),
        "originality_top3": _mean(best) if len(best) == 3 else None,
        **{name: _mean(known(name)) for name in MEANS},
        **{name: rows[-1][name] for name in ("prompt_known", "norms", "scorer")},
    }
