"""A transformer that rates answers, and how it is fitted."""

import logging
from collections.abc import Sequence
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
import torch
from transformers import AutoTokenizer

from ...originality.prompts import put, put_tokens
from ...transformer import MAX_TOKENS, Tokens, sentence, unit
from .. import bert
from ..packing import packed

log = logging.getLogger(__name__)

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# The standard deviation of ratings on the common scale.
SPREAD = 0.8


def frozen(name: str, layers: int) -> Any:
    """A pretrained transformer whose embeddings and first layers stay fixed. Two networks can share its words."""
    body = bert.load(name).requires_grad_(False)
    body.encoder.layer[layers:].requires_grad_(True)
    for layer in body.encoder.layer:
        layer.compile(dynamic=False)
    return body


class Rater(torch.nn.Module):
    """Rates an answer on one scale for all prompts.

    Each study's raters used the scale in their own way. Each rated prompt therefore has a level and a spread of its
    own, outside the transformer, which would otherwise learn them from the prompt's words and guess them for new ones.
    """

    def __init__(self, name: str, *, frozen_layers: int, scales: pd.DataFrame) -> None:
        super().__init__()
        self.name, self.body = name, frozen(name, frozen_layers)
        self.head = torch.nn.Linear(self.body.config.hidden_size, 1)
        torch.nn.init.normal_(self.head.weight, std=0.02)
        self.questions = scales.index
        self.scales = torch.nn.Parameter(torch.tensor(scales.to_numpy(), dtype=torch.float32))

    def tokens(self, rows: pd.DataFrame) -> list[Tokens]:
        pairs = zip(rows["question"], rows["text"], strict=True)
        if self.name == ENCODER:
            return list(starmap(put_tokens, pairs))
        tokenizer = AutoTokenizer.from_pretrained(self.name)
        return tokenizer(list(starmap(put, pairs)), truncation=True, max_length=MAX_TOKENS)["input_ids"]

    def rate(self, rows: pd.DataFrame) -> np.ndarray:
        """Each row's `text` as an answer to its `question`, on the common scale."""
        states = bert.encode(self.body, self.tokens(rows)).mean
        return self.head(torch.tensor(states)).detach().numpy()[:, 0]

    def fit(self, rows: pd.DataFrame, *, rate: float, batch_lines: int) -> None:
        """One pass over the rows, in roughly their order.

        A `target` is a human rating where the row is `human`, and otherwise is on the common scale.
        """
        targets = torch.tensor(rows["target"].to_numpy(), dtype=torch.float32)
        human = torch.tensor(rows["human"].to_numpy(dtype=bool))
        prompts = torch.tensor(self.questions.get_indexer(list(rows["question"])))
        batches = packed(self.tokens(rows), batch_lines)
        body = [weight for weight in self.body.parameters() if weight.requires_grad]
        groups = [{"params": body}, {"params": [*self.head.parameters(), self.scales], "lr": 1e-3}]
        optimiser = torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        steps = len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (0.06 * steps), (steps - step) / (0.94 * steps))
        )
        losses = []
        for step, batch in enumerate(batches, 1):
            scores = self.head(bert.read(self.body, batch)[0])[:, 0]
            level, spread = self.scales[prompts[batch.rows]].T
            expected = torch.where(human[batch.rows], level + spread * scores, scores)
            loss = (expected - targets[batch.rows]).square().mean()
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.item())
            if step % 100 == 0:
                log.info("step %d of %d: loss %.3f", step, steps, np.mean(losses[-100:]))


def embed(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors from the encoder as it was published."""
    return unit(bert.encode(frozen(ENCODER, 0), list(map(sentence, texts))).mean)


def scales(rows: pd.DataFrame) -> pd.DataFrame:
    """Each prompt's level and spread."""
    ratings = rows.groupby("question")["rating"]
    return pd.DataFrame({"level": ratings.mean(), "spread": ratings.std() / SPREAD})
