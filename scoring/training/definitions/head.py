"""Fits the definition head to rated answers."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ...definitions.evidence import Evidence
from ...definitions.examiner import Examined, Examiner
from ...definitions.head import Head
from ...screening import screen
from ...text import content_words
from .data import HeldOut, Rated, children, model_labelled

# Evidence that can only lower a score, and evidence that can work either way. All the rest can only raise it.
AGAINST = (
    "other_sense",
    "unsaid",
    "fragment",
    "padded",
    "clash",
    "antonym",
    "tone_clash",
    "tone_gap",
    "spelling",
    "heap",
)
EITHER_WAY = ("broader", "length", "units", "best_match", "best_unit", "cosine")
EITHER_WAY += ("vague", "vague_reference", "both_vague", "crowd", "crowd_reference")
MEMBERS, HIDDEN = 4, 8
STEPS, RATE, DECAY = 400, 0.03, 5e-4
# The weight in the fit of an answer made by rule, against any other.
MADE_WEIGHT = 0.5
WRITTEN, MADE, CHILD = range(3)


class Table(NamedTuple):
    """Unflagged answers. Ratings run from 0 to 1."""

    evidence: np.ndarray
    ratings: np.ndarray
    sources: np.ndarray
    words: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Table":
        return Table(*(column[chosen] for column in self))


def examine(examiner: Examiner, rated: Sequence[Rated]) -> Iterator[tuple[list[int], Examined]]:
    """The unflagged answers, as the Scorer would pass them on, with their places in `rated`."""
    questions = defaultdict(list)
    for place, row in enumerate(rated):
        questions[row.word, row.reference].append(place)
    for (word, reference), places in questions.items():
        typed = [rated[place].response for place in places]
        readings = zip(places, screen(typed, task="definition", subject=word, reference=reference), strict=True)
        clean = {place: reading.clean for place, reading in readings if reading.flag is None}
        left = iter(clean)
        for examined in examiner.examine(word, [reference], list(clean.values())):
            yield [next(left) for _ in examined.answers], examined


def _made_by_rule(written: Sequence[Rated]) -> Iterator[Rated]:
    """Kinds of answer that the written ones are short of."""
    chance, by_word = random.Random(0), defaultdict(list)
    for rated in written:
        by_word[rated.word].append(rated)
    for rows in by_word.values():
        right, wrong = ([row.response for row in rows if row.rating == rating] for rating in (3, 0))
        one, other = chance.sample(right, 2)
        strays = [row.response for row in chance.sample(written, 6) if row.word != rows[0].word] + wrong
        wordy = chance.choice(
            [
                "i think it is {} or maybe {}",
                "{}, in other words {}",
                "it is basically when something is like {}, you could also say {}",
                "{}, {}",
            ]
        )
        made = [
            (rows[0].reference.rpartition(";")[2], 3),
            (wordy.format(one, other), 3),
            (strays[0], 0),
            (strays[1], 0),
            (f"{strays[2]} and {strays[3]}", 0),
            (", ".join(chance.sample([one, *strays[2:5]], 4)), 1),
        ]
        keywords = content_words(rows[0].reference.rpartition(";")[2])
        if len(keywords) >= 3:
            made += [(keyword, 1) for keyword in chance.sample(keywords[1:], 2)]
            made.append((f"{chance.choice(wrong)} {keywords[-1]}", 0.3))
            jumble = [*chance.sample(keywords, 2), *content_words(" ".join(strays[:4]))[:4]]
            made.append((" ".join(chance.sample(jumble, len(jumble))), 0.5))
        if " " not in one:
            made.append((f"not {one}", 0))
        if chance.random() < 0.2:
            made.append((chance.choice(["something that is", "when you do it", "someone who has", "a thing"]), 0))
        yield from (rows[0]._replace(response=response, rating=rating) for response, rating in made)


def gather(examiner: Examiner, data: Path) -> Table:
    held_out = HeldOut(data)
    written = [rated for rated in model_labelled() if held_out.allows(rated.word) and held_out.allows(rated.response)]
    sets = {WRITTEN: (written, 3), MADE: (list(_made_by_rule(written)), 3), CHILD: (children(data), 2)}
    rows = [(rated, rated.rating / top, source) for source, (some, top) in sets.items() for rated in some]
    found = [
        (comparison.evidence, *rows[place][1:], rows[place][0].word)
        for places, examined in examine(examiner, [rated for rated, _, _ in rows])
        for place, comparison in zip(places, examined.comparisons[0], strict=True)
    ]
    return Table(*map(np.array, zip(*found, strict=True)))


def fit(table: Table) -> Head:
    """Several small networks are fitted side by side, and their log odds averaged."""
    generator = torch.Generator().manual_seed(0)
    mean, spread = table.evidence.mean(0), table.evidence.std(0)
    evidence, ratings = (
        torch.tensor(x, dtype=torch.float32) for x in ((table.evidence - mean) / spread, table.ratings)
    )
    is_child = torch.tensor(table.sources == CHILD)[:, None]
    names, word = np.unique(table.words, return_inverse=True)
    weights = torch.where(torch.tensor(table.sources == MADE), MADE_WEIGHT, 1.0)
    signs = torch.tensor([-1 if name in AGAINST else int(name not in EITHER_WAY) for name in Evidence._fields])
    inner = torch.randn(MEMBERS * HIDDEN, len(signs), generator=generator) * 0.15
    inner_bias = torch.randn(MEMBERS * HIDDEN, generator=generator)
    outer, outer_bias = torch.full((MEMBERS, HIDDEN), 0.3), torch.zeros(MEMBERS)
    # The children's raters had their own scale, and a standard for each word, which twelve words are too few to learn
    # from. So those ratings teach only how a word's answers rank.
    child_slope, child_level = torch.ones(()), torch.zeros(len(names), 1)
    parameters = [p.requires_grad_() for p in (inner, inner_bias, outer, outer_bias, child_slope, child_level)]
    optimiser = torch.optim.Adam(parameters, RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        odds = ((evidence @ inner.T + inner_bias).tanh().view(-1, MEMBERS, HIDDEN) * outer).sum(2) + outer_bias
        odds = torch.where(is_child, odds * child_slope + child_level[word], odds)
        errors = torch.nn.functional.softplus(odds) - odds * ratings[:, None]
        loss = (
            weights @ errors.mean(1) / weights.sum() + DECAY * (inner.square().sum() + outer.square().sum()) / MEMBERS
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            inner[inner * signs < 0] = 0
            outer.clamp_(min=0)
    layers = (inner, inner_bias, outer.flatten() / MEMBERS, outer_bias.mean())
    head = Head(mean, spread, *(layer.detach().double().numpy() for layer in layers), cuts=np.empty(0))
    # Each label is given as often as the written answers have it.
    written = table.rows(table.sources == WRITTEN)
    shares = [(written.ratings < (label - 0.5) / 3).mean() for label in (1, 2, 3)]
    return head._replace(cuts=np.array([0, *np.quantile(head.output(written.evidence), shares), 1]))
