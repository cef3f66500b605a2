"""Builds the definition model's files."""

import logging
from collections.abc import Collection
from pathlib import Path

import numpy as np

from .... import assets
from ...definitions.dictionary import SHIPPED
from ...definitions.examiner import Examiner
from ...definitions.head import HEAD
from ...wordnet import SOURCE, WordNet
from . import encoder, head, senses

COMMAND = "scorehook train definitions DATA"
STEPS = 650
ENCODER_SOURCES = (
    f"{encoder.BASE} (Apache-2.0)",
    SOURCE,
    "Ahmadi et al. 2020, Monolingual Word Sense Alignment (Apache-2.0)",
    "Dzikovska et al. 2013, SemEval-2013 Task 7 (CC BY-SA)",
    "Model-labelled idioms and tones in this project (MIT)",
)
HEAD_SOURCES = ("Sano, Baker, Collazo, Le & Kamata 2020, ELVA (MIT)", "Model-labelled answers in this project (MIT)")


def train(data: Path, wordnet: Path, folder: Path, parts: Collection[str]) -> None:
    """Each part needs those before it. The senses always go with the shipped assets, since every model reads them."""
    folder.mkdir(parents=True, exist_ok=True)
    if "senses" in parts and folder.resolve() == assets.FOLDER.resolve():
        senses.build(WordNet(wordnet), SHIPPED)
        assets.record([SHIPPED], [SOURCE], COMMAND)
    if "encoder" in parts:
        assets.record(encoder.train(data, WordNet(wordnet), folder, STEPS), ENCODER_SOURCES, COMMAND)
    if "head" in parts:
        table = head.gather(Examiner(folder, threads=1), data)
        logging.getLogger(__name__).info("fitting the head to %d answers", len(table.ratings))
        np.savez(folder / HEAD, **head.fit(table)._asdict())
        assets.record([folder / HEAD], HEAD_SOURCES, COMMAND)
