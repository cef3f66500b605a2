"""Loads pretrained transformers, and runs them on packed texts in PyTorch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from ..transformer import States, Tokens
from .packing import Batch, packed

ENCODING_LINES = 16


def load(name: str) -> Any:
    return AutoModel.from_pretrained(
        name,
        add_pooling_layer=False,
        # On a CPU, dropout's random numbers and the fused attention's backward pass each cost as much as the rest.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        attn_implementation="eager",
    )


def read(bert: Any, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
    """The fields of `States`, in the order of the batch's rows."""
    ids, positions, owners = (torch.from_numpy(array).long() for array in batch[1:])
    # MPNet counts positions from after its padding's number.
    positions = positions + getattr(bert.embeddings, "padding_idx", -1) + 1
    apart = torch.where(owners[:, None, :, None] == owners[:, None, None, :], 0.0, -1e4).to(bert.dtype)
    with torch.autocast("cpu", torch.bfloat16):
        states = bert(input_ids=ids, position_ids=positions, attention_mask=apart).last_hidden_state
    states, owned = states.flatten(0, 1).float(), (torch.arange(len(batch.rows))[:, None] == owners.flatten()).float()
    return owned @ states / owned.sum(1, keepdim=True), states[owned.argmax(1)]


@torch.no_grad()
def encode(bert: Any, texts: Sequence[Tokens]) -> States:
    states = np.empty((2, len(texts), bert.config.hidden_size), np.float32)
    for batch in packed(texts, ENCODING_LINES):
        states[:, batch.rows] = torch.stack(read(bert, batch)).numpy()
    return States(*states)
