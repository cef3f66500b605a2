"""The whole recipe: teachers learn the ratings and label lent answers, and a student learns from both.

Training goes in rounds, each of which adds prompts (see `ratings`):

0. without the validation prompts, on which the weights for new prompts are then fitted;
1. the `unseen` model, without the held-out prompts, on which the benchmark measures it;
2. the shipped model, with every prompt.

Each goes on from the last one's weights. No round sees a test answer. Each stage leaves a file in the work folder,
and is skipped if that is there.
"""

import logging
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from .... import assets
from ...originality.prompts import plain, put
from . import examples, ratings
from .lending import lent
from .lessons import balanced, interleaved, passes, people
from .memorising import export_networks, guesses, memorise
from .network import ENCODER, Rater, scales
from .ratings import SHIPPED, UNSEEN, VALIDATION, screened, visible
from .spoiling import spoilt

log = logging.getLogger(__name__)

TEACHER = "sentence-transformers/all-mpnet-base-v2"
SOURCES = (
    ratings.SOURCE,
    f"{ENCODER} and {TEACHER} (Apache-2.0)",
    "The project's own model-written examples and paraphrases (MIT)",
)
# Each labels its own share of the lent answers, and the student averages them at no cost.
TEACHERS = (0, 1)
# After round 0 the student learns each round twice, in other orders, and the two sets of weights are averaged.
RUNS = (0, 1)
STUDENT_RATES = {VALIDATION: 2.5e-4, UNSEEN: 1.5e-4, SHIPPED: 2e-4}
# How many answers a round lends: to a rated prompt, times its size to the power of 0.7, and to a written one, times
# its size up to 100. The other tasks, with far fewer answers to lend, get a share of that.
LENT = {VALIDATION: (12, 1.8), UNSEEN: (6, 1.0), SHIPPED: (22, 0)}
OTHER_TASKS_SHARE = 0.15


class Recipe:
    def __init__(self, data: Path, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self.work = work
        rows = ratings.rated(data)
        # The teachers read what the raters read. The student reads what the screen will give it.
        self.typed = rows.assign(text=rows["response"].map(plain), target=rows["rating"], human=True)
        self.written = examples.written()

    @cached_property
    def clean(self) -> pd.DataFrame:
        return self.typed.assign(text=screened(self.typed.assign(text=self.typed["response"])))

    @cached_property
    def examples(self) -> pd.DataFrame:
        return self.written.assign(text=screened(self.written))

    def run(self, output: Path) -> None:
        self.model(UNSEEN, self.work / "unseen")
        self.model(SHIPPED, output)
        assets.record(sorted(output.glob("originality*")), SOURCES, "scorehook train originality DATA")

    def model(self, number: int, folder: Path) -> None:
        rows = self.clean.loc[self.clean["split"] != "test"]
        validation = export_networks(self.student(VALIDATION), self.work / "validation")
        common = guesses(rows.loc[rows["round"] == UNSEEN], validation)
        memorise(rows.loc[rows["round"] <= number], export_networks(self.student(number), folder), common, folder)

    def primed(self, seed: int) -> Rater:
        """A teacher that has learned from people alone."""

        def fit(teacher: Rater) -> None:
            rows = visible(self.typed, VALIDATION)
            is_use = rows["task"] == "uses"
            lesson = interleaved(balanced(rows.loc[is_use], 2500, 2, seed), balanced(rows.loc[~is_use], 300, 1, seed))
            teacher.fit(lesson, rate=7e-5, batch_lines=8)

        return self._network(f"primed-{seed}", TEACHER, seed, fit)

    def teacher(self, number: int, seed: int) -> Rater:
        def fit(teacher: Rater) -> None:
            rows = visible(self.typed, number)
            if number == VALIDATION:
                teacher.load_state_dict(self.primed(seed).state_dict())
                written = passes(self.written, 1, 0).iloc[seed :: len(TEACHERS)].iloc[:20_000]
                teacher.fit(interleaved(people(rows, 1500, 150, 1, seed + 2), written), rate=5e-5, batch_lines=8)
            else:
                teacher.load_state_dict(self.teacher(VALIDATION, seed).state_dict())
                joining = rows.loc[(rows["round"] > VALIDATION) | (rows["split"] == "val")]
                lesson = interleaved(people(rows, 5000, 80, 1, seed + 4), people(joining, 2000, 150, 1, seed))
                teacher.fit(lesson, rate=4e-5, batch_lines=8)

        return self._network(f"teacher-{number}-{seed}", TEACHER, seed, fit)

    def lent(self, number: int) -> pd.DataFrame:
        """What the teachers label. Round 1 lends only people's answers, whose wording the examples lack."""

        def make() -> pd.DataFrame:
            rated, (to_rated, to_written) = visible(self.clean, number), LENT[number]
            sizes, written = (rows.groupby(["task", "question"]).size() for rows in (rated, self.examples))
            counts = pd.concat([to_rated * sizes**0.7, to_written * written.clip(upper=100)])
            counts *= np.where(counts.index.get_level_values("task") == "uses", 1, OTHER_TASKS_SHARE)
            given = pd.concat([rated, self.examples])
            rows = lent(given, counts.droplevel("task").to_dict(), number, only_human=number == UNSEEN)
            if number == SHIPPED:
                own = examples.unlabelled()
                rows = pd.concat([own.assign(text=screened(own)), rows]).drop_duplicates(["question", "text"])
            # People's own ratings are better than a teacher's, and a test answer may not come back this way.
            known = pd.concat([self.typed, self.clean, self.examples])
            taken = set(map(put, known["question"], known["text"]))
            return rows.loc[[text not in taken for text in map(put, rows["question"], rows["text"])]]

        return self._table(f"lent-{number}", make)

    def labelled(self, number: int, seed: int) -> pd.DataFrame:
        def make() -> pd.DataFrame:
            rows = self.lent(number).iloc[seed :: len(TEACHERS)]
            teacher = self.teacher(SHIPPED if number == SHIPPED else VALIDATION, seed)
            return rows.assign(target=teacher.rate(rows).round(3), human=False)

        return self._table(f"labelled-{number}-{seed}", make)

    def student(self, number: int) -> Rater:
        if number == VALIDATION:
            return self.run_of_student(number, 0)
        student, *others = (self.run_of_student(number, seed) for seed in RUNS)
        states = [network.state_dict() for network in (student, *others)]
        student.load_state_dict({name: sum(state[name] for state in states) / len(states) for name in states[0]})
        return student

    def run_of_student(self, number: int, seed: int) -> Rater:
        def fit(student: Rater) -> None:
            if number > VALIDATION:
                student.load_state_dict(self.student(number - 1).state_dict())
            shuffle = 10 * (number + 2 * seed)
            lesson = spoilt(interleaved(*self._lesson(number, shuffle)), shuffle)
            student.fit(lesson, rate=STUDENT_RATES[number], batch_lines=16)

        return self._network(f"student-{number}-{seed}", ENCODER, 0, fit)

    def _lesson(self, number: int, seed: int) -> list[pd.DataFrame]:
        """The later rounds go over part of the earlier again, or the student would forget the written prompts."""

        def labelled(number: int, epochs: float) -> pd.DataFrame:
            return passes(pd.concat([self.labelled(number, teacher) for teacher in TEACHERS]), epochs, seed)

        rows = visible(self.clean, number)
        if number == VALIDATION:
            return [people(rows, 2500, 450, 2, seed), passes(self.examples, 2, seed), labelled(number, 2)]
        joining = people(rows.loc[rows["round"] == number], 1000, 450, 1, seed + 1)
        again = [joining, passes(self.examples, 0.5, seed), labelled(number - 1, 0.3)]
        return [people(rows, 1500 if number == UNSEEN else 5000, 450, 1, seed), labelled(number, 1.7), *again]

    def _network(self, name: str, pretrained: str, seed: int, fit: Callable[[Rater], None]) -> Rater:
        torch.manual_seed(seed)
        start = scales(self.typed.loc[self.typed["split"] == "train"])
        network = Rater(pretrained, frozen_layers=3 if pretrained == TEACHER else 0, scales=start)
        path = self._stage(f"{name}.pt", lambda path: (fit(network), torch.save(network.state_dict(), path)))
        network.load_state_dict(torch.load(path))
        return network

    def _table(self, name: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        path = self._stage(f"{name}.csv", lambda path: make().to_csv(path, index=False))
        return pd.read_csv(path, keep_default_na=False)

    def _stage(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.work / name
        if not path.exists():
            log.info("making %s", name)
            write(path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
        return path
