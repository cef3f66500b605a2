"""What four workers' spaces cost in memory (PSS, so Linux only), and how long a space takes to open."""

import multiprocessing
import timeit
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
import scipy.sparse  # noqa: F401 (an idle worker holds the same code as a busy one)
from scorehook.scoring.reference import Reference
from scorehook.scoring.similarity import Comparison, measure
from scorehook.scoring.spaces import Space
from scorehook.scoring.spaces.space import SHIPPED

WORKERS = 4


def work(folder: Path, parent: Connection) -> None:
    """Idles, then scores with every part of the space."""
    parent.send("idle")
    parent.recv()
    space = Space.open(folder)
    answers = [
        " ".join(map(space.vocabulary.spelling, range(n, n + 3))) for n in range(0, min(len(space.pmi) - 3, 600))
    ]
    points = [Comparison(space, ["brick"]), Comparison(space, ["make", "build", "use", "hold", "weight"])]
    reference = Reference(space, "abscond", "absquatulate; escape; to leave quickly and secretly and hide oneself")
    for start in range(0, len(answers), 10):
        measure(space, answers[start : start + 10], points)
        reference.measure(answers[start : start + 10])
    parent.send("scored")
    parent.recv()


def added_memory(folder: Path) -> int:
    context = multiprocessing.get_context("spawn")
    pipes = [context.Pipe() for _ in range(WORKERS)]
    workers = [context.Process(target=work, args=(folder, theirs), daemon=True) for _, theirs in pipes]
    for worker, (_, theirs) in zip(workers, pipes, strict=True):
        worker.start()
        theirs.close()
    totals = []
    for _ in ("idle", "scored"):
        for ours, _ in pipes:
            ours.recv()
        totals.append(sum(psutil.Process(worker.pid).memory_full_info().pss for worker in workers))
        for ours, _ in pipes:
            ours.send("go on")
    return totals[1] - totals[0]


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*.h5"))


@click.command()
@click.option("--data", help="Not needed here. Accepted as by the other benchmarks.")
@click.option("--space", "folder", type=click.Path(exists=True, path_type=Path), default=SHIPPED)
def main(data: str | None, folder: Path) -> None:
    added = added_memory(folder)
    print(
        f"{WORKERS} workers add {added / 1e6:.1f} MB over idle ones: {added / size(folder):.2f} times the space's size"
    )
    from scorehook.scoring.spaces.building import build_space

    with TemporaryDirectory() as name:
        tiny = Path(name)
        (tiny / "corpus.txt").write_text("brick wall\nwall paint\n", encoding="utf-8")
        build_space(tiny, tiny)
        for path in (tiny, folder):
            seconds = min(timeit.repeat(lambda path=path: Space.open(path), number=1, repeat=50))
            print(f"A space of {size(path) / 1e6:.2f} MB opens in {seconds * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
