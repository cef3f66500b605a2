"""Every speed and memory target in one table, with the peer measured in the same run. Needs a quiet machine."""

import lzma
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median

import click
import pandas as pd
import psutil
from scorehook.scoring import Scorer

from tests.support.deployment import Deployment
from tests.support.processes import SCOREHOOK

from . import measures, service
from .load import STUDY, data_option, flood, read, seconds, uses

# What was measured, the figure, its target, and whether that is met.
Line = tuple[str, str, str, bool]


def run(*command: object) -> tuple[float, float, str]:
    """A process's seconds, its peak memory in MB (on Linux), and its output."""
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1000, output


@dataclass
class Bench:
    data: Path
    peer_command: Sequence[object]
    folder: Path

    @cached_property
    def answers(self) -> pd.DataFrame:
        rows = read(self.data, "originality/uses.csv").drop_duplicates(["prompt", "response"])
        return rows[["prompt", "response"]].sample(frac=1, random_state=0).head(20_000)

    def invented(self, rows: int) -> pd.DataFrame:
        """Distinct answers to one prompt, ten to a participant, each the halves of two real ones."""
        real, chance, made = [text.split() for text in self.answers["response"]], random.Random(0), {}
        while len(made) < rows:
            first, second = chance.sample(real, 2)
            made[" ".join(first[: len(first) // 2 + 1] + second[(len(second) + 1) // 2 :][:3] or second[-1:])] = None
        return pd.DataFrame({"participant": [row // 10 for row in range(rows)], "prompt": "brick", "response": [*made]})

    def saved(self, frame: pd.DataFrame) -> Path:
        frame.to_csv(file := self.folder / "answers.csv", index=False)
        return file

    def ours(self, file: Path) -> tuple[float, float, str]:
        return run(SCOREHOOK, "score", file, "-o", self.folder / "ours.csv")

    def peer(self, file: Path) -> tuple[float, float, str]:
        return run(*self.peer_command, file, self.folder / "peer.csv")

    def files(self) -> Iterator[Line]:
        small = self.saved(self.answers.head(10))
        times = [(self.ours(small)[0], self.peer(small)[0]) for _ in range(3)]
        ours, theirs = map(median, zip(*times, strict=True))
        yield against("a ten-row file from a cold start, against the peer", ours, theirs, 3)
        file = self.saved(self.answers)
        theirs, _, scoring = self.peer(file)
        name = f"`scorehook score` on {len(self.answers):,} distinct answers, against the peer, whole process"
        yield against(name, self.ours(file)[0], theirs, 2)
        ours = seconds(lambda: measures.similarities(self.answers))
        yield against("the PMI and LSA measures alone, against the peer's scoring alone", ours, float(scoring), 25)

    def markov(self) -> Iterator[Line]:
        quick, slow, _ = measures.markov_times(self.data)
        yield against("Markov scoring of 1,000 answers, against a forward walk for each", quick, slow, 50)

    def live(self) -> Iterator[Line]:
        found = service.measure(self.data, "embedded", 1_600)
        ours, library = found["service, submissions a second"], found["library, submissions a second"]
        figure = f"{ours / library:.0%} ({ours:.0f} against {library:.0f} a second)"
        yield (
            "submissions of ten ideas, webhook to callback, against the library",
            figure,
            "≥ 40%",
            ours >= 0.4 * library,
        )
        wait, floor = found["wait, p95 ms"], found["library, p95 ms"] + found["one commit, ms"]
        figure = f"{wait / floor:.1f}× ({wait:.0f} against {floor:.1f} ms)"
        yield (
            "p95 of `wait` at a fifth of that load, against the library's plus a commit",
            figure,
            "≤ 3×",
            wait <= 3 * floor,
        )

    def growth(self) -> Iterator[Line]:
        scorer, rows = Scorer(), self.invented(45_000)
        scorer.score(rows[44_000:])
        yield tenfold(
            "rows and participants",
            *(seconds(lambda p=part: scorer.score(p)) for part in (rows[40_000:44_000], rows[:40_000])),
        )

        def build(paragraphs: int) -> float:
            corpus = self.folder / f"corpus-{paragraphs}.txt"
            with lzma.open(self.data / "corpus" / "wikipedia-1.txt.xz") as lines:
                corpus.write_bytes(b"".join(islice(lines, paragraphs)))
            return run(SCOREHOOK, "space", "build", corpus, self.folder / f"space-{paragraphs}")[0]

        yield tenfold("corpus", build(10_000), build(100_000))

    def million(self) -> Iterator[Line]:
        took, peak, _ = self.ours(self.saved(self.invented(1_000_000)))
        yield "a file of a million distinct answers", f"{peak / 1000:.2f} GB ({took:.0f} s)", "under 2 GB", peak < 2000

    def worker(self) -> Iterator[Line]:
        items, bodies = uses(self.data)
        words = read(self.data, "definitions/elva.csv").sample(300, random_state=0).to_dict("records")
        items |= {row["word"]: {"word": row["word"], "reference": row["reference"]} for row in words}
        sent = bodies[:300] + [
            {"id": f"d{n}", "answers": {row["word"]: row["response"]}} for n, row in enumerate(words)
        ]
        with Deployment("scaled", workers=1) as deployed:
            flood(deployed.api, deployed.api.call("PUT", STUDY, {"items": items})["submit_key"], sent)
            while deployed.api.call("GET", STUDY)["waiting"]:
                time.sleep(1)
            process = psutil.Process(deployed.workers[0].popen.pid)
            memory, busy = process.memory_info(), process.cpu_percent(10)
        figure = f"{memory.rss / 1e6:.0f} MB ({memory.shared / 1e6:.0f} of them mapped files)"
        yield "a worker with everything loaded, resident", figure, "under 300 MB", memory.rss < 300e6
        yield "the same worker, idle", f"{busy:.1f}% of a core", "no CPU (under 1%)", busy < 1


def against(name: str, ours: float, theirs: float, target: int) -> Line:
    return name, f"{theirs / ours:.1f}× ({ours:.2f} against {theirs:.2f} s)", f"≥ {target}×", theirs >= target * ours


def tenfold(what: str, small: float, large: float) -> Line:
    figure = f"{large / small:.1f}× ({large:.1f} against {small:.1f} s)"
    return f"ten times the {what}", figure, "≤ 11×", large <= 11 * small


PARTS = ("files", "markov", "live", "growth", "worker", "million")


@click.command()
@data_option
@click.option("--peer-python", type=click.Path(exists=True), required=True, help="Of the peer's own environment.")
@click.option("--peer-vectors", type=click.Path(exists=True), required=True, help="A gensim KeyedVectors file.")
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
def main(data: Path, peer_python: str, peer_vectors: str, parts: Sequence[str]) -> None:
    click.echo("| side by side | measured | target | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(data, [peer_python, "-Wignore", Path(__file__).with_name("peer.py"), peer_vectors], Path(folder))
        for part in parts:
            for name, figure, target, met in getattr(bench, part)():
                click.echo(f"| {name} | {figure} | {target} | {'met' if met else 'missed'} |")


if __name__ == "__main__":
    main()
