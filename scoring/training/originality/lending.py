"""Lends answers from one prompt to another, for a teacher to label."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...originality.prompts import gist, subject
from .examples import COLUMNS
from .network import embed

# Cosines are divided by this before they weight a draw.
TEMPERATURE = 0.05
# The share of answers drawn for being like the prompt's own, like the prompt itself, and at random.
SHARES = (0.5, 0.25, 0.25)
# A prompt's own answers are represented by at most so many.
OWN = 1500


def lent(answers: pd.DataFrame, counts: Mapping[Any, Any], seed: int, *, only_human: bool) -> pd.DataFrame:
    """For each question in `counts`, about so many of the answers that its task's other prompts were given.

    Those like its own answers fill the gaps between them. The others show that what is dull for one is not for all.
    """
    random, rows = np.random.default_rng(seed), []
    for task, given in answers.groupby("task"):
        names = [subject(str(task), prompt) for prompt in given["prompt"]]
        forms = [re.sub(rf"\b{re.escape(name)}", "{}", text) for name, text in zip(names, given["text"], strict=True)]
        distinct, form = np.unique(forms, return_inverse=True)
        gists, place = np.unique([gist(text.replace("{}", "")) for text in distinct], return_inverse=True)
        vectors, name_vectors = embed(list(gists))[place], dict(zip(set(names), embed([*set(names)]), strict=True))
        barred = np.where(np.bincount(form, given["human"]) > 0, 0, -np.inf if only_human else 0)
        for question, members in given.groupby("question").indices.items():
            if question not in counts:
                continue
            prompt, name, own = given["prompt"].iloc[members[0]], names[members[0]], form[members]
            likenesses = (
                (vectors @ vectors[random.permutation(own)[:OWN]].T).max(axis=1),
                vectors @ name_vectors[name],
                0,
            )
            for share, likeness in zip(SHARES, likenesses, strict=True):
                # The largest values under Gumbel noise are a weighted sample without replacement.
                lots = barred + likeness / TEMPERATURE + random.gumbel(size=len(distinct))
                lots[own] = -np.inf
                drawn = distinct[np.argsort(-lots)[: int(share * counts[question])]]
                rows += [(task, prompt, question, text.replace("{}", name)) for text in drawn]
    return pd.DataFrame(rows, columns=COLUMNS).drop_duplicates(["question", "text"])
