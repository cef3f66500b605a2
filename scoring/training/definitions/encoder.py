"""Fine-tunes the definition encoder, so that paraphrases lie close together and opposites far apart."""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression, Ridge
from torch.nn import functional

from ...definitions.meanings import ENCODER, LENGTH, READ_OUTS, WORDS, ReadOuts
from ...spaces import Space
from ...text import content_words
from ...transformer import END, Tokens, sentence, tokenizer, unit
from ...wordnet import WordNet
from .. import bert
from ..export import export, export_words
from ..packing import packed
from .lessons import Lesson, Lessons

BASE = "sentence-transformers/paraphrase-MiniLM-L6-v2"
BATCH, HEAPS_IN_BATCH = 192, 10
RATE, WORD_RATE = 1e-4, 4e-4
TEMPERATURE = 0.07
# The share of fine-tuning's change that is kept. All of it would cost the model its feel for everyday wording.
KEPT = 0.7
# Opposites are pushed below this cosine, where unrelated texts lie.
OPPOSED = 0.1
# Lessons are cut at this many tokens.
LONGEST = 32
# See `Meaning`.
VAGUE = (
    "something", "someone who does something", "when you do something", "something that is", "it is like a thing",
    "when something happens", "a person", "to do something",
)  # fmt: skip
REFIT = 3000
CROWD = 1024


class Network(torch.nn.Module):
    """Gives a text's meaning as a unit vector, its tone from -1 to 1, and the log odds that it is a heap of words."""

    def __init__(self) -> None:
        super().__init__()
        self.bert = bert.load(BASE)
        self.tone, self.heap = (torch.nn.Linear(self.bert.config.hidden_size, 1) for _ in range(2))

    def forward(self, texts: Sequence[str]) -> tuple[torch.Tensor, ...]:
        [batch] = packed(_tokens(texts))
        mean, first = (states[np.argsort(batch.rows)] for states in bert.read(self.bert, batch))
        tone, heap = self.tone(mean.to(self.bert.dtype)), self.heap(first.to(self.bert.dtype))
        return functional.normalize(mean), tone[:, 0].float().tanh(), heap[:, 0].float()


def _tokens(texts: Sequence[str]) -> list[Tokens]:
    return [[*sentence(text)[:-1][: LONGEST - 1], END] for text in texts]


def _loss(network: Network, lessons: Sequence[Lesson], heaps: Sequence[tuple[str, bool]]) -> torch.Tensor:
    contrasted = [index for index, lesson in enumerate(lessons) if lesson.unlike]
    texts = [lesson.first for lesson in lessons] + [lesson.second for lesson in lessons]
    texts += [lessons[index].unlike or "" for index in contrasted] + [text for text, _ in heaps]
    meaning, tone, heap = network(texts)
    first, second, unlike, _ = meaning.split([len(lessons), len(lessons), len(contrasted), len(heaps)])

    match = torch.arange(len(lessons))
    loss = sum(
        functional.cross_entropy(one @ torch.cat([other, unlike]).T / TEMPERATURE, match) / 2
        for one, other in ((first, second), (second, first))
    )
    opposed = torch.tensor([lessons[index].opposed for index in contrasted])
    for side in (first, second):
        loss += 2 * (((side[contrasted] * unlike).sum(1) - OPPOSED).relu() ** 2 * opposed).mean()

    tones = [lesson.tone for lesson in lessons] * 2
    tones += [-known if (known := lessons[index].tone) is not None else None for index in contrasted]
    toned = [index for index, known in enumerate(tones) if known is not None]
    loss += ((tone[toned] - 0.9 * torch.tensor([tones[index] for index in toned])) ** 2).sum() / max(len(toned), 1)

    is_heap = torch.tensor([0.0] * (len(texts) - len(heaps)) + [float(is_heap) for _, is_heap in heaps])
    return loss + functional.binary_cross_entropy_with_logits(heap, is_heap, reduction="sum") / (4 * len(heaps))


def fine_tune(network: Network, lessons: Sequence[Lesson], heaps: Sequence[tuple[str, bool]]) -> None:
    """One pass. A bfloat16 copy does the arithmetic, and the float32 network takes the small steps."""
    quick = copy.deepcopy(network).bfloat16().train()
    fast = [network.bert.embeddings.word_embeddings.weight, *network.tone.parameters(), *network.heap.parameters()]
    slow = [weight for weight in network.parameters() if all(weight is not other for other in fast)]
    optimiser = torch.optim.AdamW(
        [{"params": slow, "lr": RATE}, {"params": fast, "lr": WORD_RATE}], weight_decay=0.0, fused=True
    )
    steps = len(lessons) // BATCH
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 15, 1 - step / steps))
    for step in range(steps):
        some = [heaps[(step * HEAPS_IN_BATCH + index) % len(heaps)] for index in range(HEAPS_IN_BATCH)]
        loss = _loss(quick, lessons[step * BATCH : (step + 1) * BATCH], some)
        loss.backward()
        for weight, twin in zip(network.parameters(), quick.parameters(), strict=True):
            weight.grad, twin.grad = None if twin.grad is None else twin.grad.float(), None
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        quick.load_state_dict(network.state_dict())
        if step % 50 == 0:
            logging.getLogger(__name__).info("step %d of %d: loss %.2f", step, steps, loss.item())


def _read_outs(body: Any, lessons: Sequence[Lesson], heaps: Sequence[tuple[str, bool]]) -> ReadOuts:
    """Tone and heap are fitted anew: they were learned on the fully tuned network, and read the blend too faintly."""
    toned = [lesson for lesson in lessons if lesson.tone is not None][:REFIT]
    tones = {text: lesson.tone or 0.0 for lesson in toned for text in lesson[:2]}
    tones |= {lesson.unlike: -(lesson.tone or 0.0) for lesson in toned if lesson.unlike}
    is_heap = dict.fromkeys((lesson.second for lesson in lessons[: REFIT // 2]), False) | dict(heaps[:REFIT])
    tone = Ridge(30).fit(bert.encode(body, _tokens([*tones])).mean, np.array([*tones.values()]) * np.arctanh(0.9))
    heap = LogisticRegression(C=0.1, max_iter=300).fit(
        bert.encode(body, _tokens([*is_heap])).first, [*is_heap.values()]
    )
    vague, crowd = (
        unit(bert.encode(body, _tokens(texts)).mean) for texts in (VAGUE, [lesson.second for lesson in lessons[:CROWD]])
    )
    return ReadOuts(
        tone=np.append(tone.coef_, tone.intercept_),
        heap=np.append(heap.coef_, heap.intercept_),
        vague=np.rint(unit(vague.sum(axis=0, keepdims=True)) * LENGTH).astype(np.int16),
        crowd=np.rint(crowd * LENGTH).astype(np.int16),
    )


def train(data: Path, wordnet: WordNet, folder: Path, steps: int) -> list[Path]:
    torch.manual_seed(0)
    network, space = Network(), Space.open()

    def commonness(lemma: str) -> float:
        if tokenizer().token_to_id(lemma) is not None:
            return 2.5
        return 1.0 if len(space.corpus_terms(lemma)) == len(content_words(lemma)) > 0 else 0.2

    source = Lessons(data, wordnet, commonness, seed=0)
    lessons, base = source.lessons(steps * BATCH), copy.deepcopy(network.bert.state_dict())
    heaps = source.heaps(steps * HEAPS_IN_BATCH)
    fine_tune(network, lessons, heaps)
    network.bert.load_state_dict({name: base[name].lerp(new, KEPT) for name, new in network.bert.state_dict().items()})

    export(network.bert, folder / ENCODER)
    export_words(network.bert, folder / WORDS)
    np.savez_compressed(folder / READ_OUTS, **_read_outs(network.bert, lessons, heaps)._asdict())
    return [folder / ENCODER, (folder / ENCODER).with_suffix(".weights"), folder / WORDS, folder / READ_OUTS]
