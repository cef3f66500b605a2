"""Puts rows in the order in which a network learns them."""

import math

import numpy as np
import pandas as pd


def balanced(rows: pd.DataFrame, most: int, epochs: int, seed: int) -> pd.DataFrame:
    """Shuffled passes with at most so many rows a prompt, since new prompts gain more from breadth than from depth.

    A large prompt gives other rows to each pass.
    """
    rows = rows.sample(frac=1, random_state=seed)
    groups = rows.groupby("question")["question"]
    place, size = groups.cumcount(), groups.transform("size")
    passes = [rows.loc[(place - epoch * most) % size < most] for epoch in range(epochs)]
    return pd.concat([part.sample(frac=1, random_state=seed + epoch) for epoch, part in enumerate(passes)])


def people(rows: pd.DataFrame, uses: int, others: int, epochs: int, seed: int) -> pd.DataFrame:
    """Balanced passes over rated rows, with one bound for an object and another for the other tasks' prompts."""
    is_use = rows["task"] == "uses"
    return interleaved(
        balanced(rows.loc[is_use], uses, epochs, seed), balanced(rows.loc[~is_use], others, epochs, seed)
    )


def passes(rows: pd.DataFrame, epochs: float, seed: int) -> pd.DataFrame:
    shuffled = [rows.sample(frac=1, random_state=seed + epoch) for epoch in range(math.ceil(epochs))]
    return pd.concat(shuffled).iloc[: int(epochs * len(rows))]


def interleaved(*parts: pd.DataFrame) -> pd.DataFrame:
    """Each part spread evenly over the whole, in its own order."""
    places = np.concatenate([np.linspace(0, 1, len(part)) for part in parts])
    return pd.concat(parts, ignore_index=True).iloc[np.argsort(places, kind="stable")]
