"""How often the splitter and the screen touch real answers, what they catch, and how long they take."""

import random
import string
import time
from collections.abc import Callable
from pathlib import Path

import click
import pandas as pd
from rich.console import Console
from rich.table import Table
from scorehook.scoring.screening import screen
from scorehook.scoring.screening.keyboard import NEIGHBOURS
from scorehook.scoring.splitting import split_ideas
from scorehook.scoring.text import words

PADDINGS = (
    "you could use the {prompt} as {answer}",
    "I think it could be used for {answer}",
    "One unusual use for a {prompt} would be {answer}, I guess",
    "Maybe {answer}!",
)


def screened(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, which have `task`, `prompt`, `reference` and `response`, with `flag` and `clean`."""
    parts = []
    for (task, subject, context), group in rows.groupby(["task", "prompt", "reference"]):
        readings = screen(group["response"].tolist(), task=task, subject=subject, reference=context)
        parts.append(group.assign(flag=[r.flag or "" for r in readings], clean=[r.clean for r in readings]))
    return pd.concat(parts).loc[rows.index]


def mistyped(text: str, chance: random.Random) -> str:
    """The text with a letter dropped, doubled, swapped, or replaced by its neighbour, in a word of four or more."""
    typed = words(text)
    places = [at for at, word in enumerate(typed) if len(word) > 3 and word.isascii() and word.isalpha()]
    if not places:
        return text
    place = chance.choice(places)
    word = typed[place]
    at = chance.randrange(len(word) - 1)
    neighbour = chance.choice(sorted(pair[1] for pair in NEIGHBOURS if pair[0] == word[at]))
    middle = chance.choice(
        [word[at + 1], word[at] + word[at : at + 2], word[at + 1] + word[at], neighbour + word[at + 1]]
    )
    typed[place] = word[:at] + middle + word[at + 2 :]
    return " ".join(typed)


def mash(chance: random.Random) -> str:
    keys = chance.choice([string.ascii_lowercase, "asdfghjkl", "asdfjklweiourn"])
    return " ".join("".join(chance.choices(keys, k=chance.randint(4, 10))) for _ in range(chance.randint(1, 3)))


def unchanged_by(rows: pd.DataFrame, change: Callable[[str, str], str]) -> pd.Series:
    changed = rows.assign(response=[change(*row) for row in zip(rows["prompt"], rows["response"], strict=True)])
    return (screened(changed)["clean"] == rows["clean"])[changed["response"] != rows["response"]]


@click.command()
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", default="test", show_default=True, help="The rows of uses.csv that get typos and padding.")
def main(data: Path, split: str) -> None:
    def read(name: str) -> pd.DataFrame:
        rows = pd.read_csv(data / name, keep_default_na=False, dtype=str).rename(columns={"word": "prompt"})
        task = rows.get("task", "definition" if "reference" in rows else "uses")
        return rows.assign(task=task, reference=rows.get("reference", ""))

    table = Table("measure", "rows", "share", "target")

    def report(measure: str, hits: pd.Series, target: str = "") -> None:
        table.add_row(measure, f"{len(hits):,}", f"{hits.mean():.2%}", target)

    uses = read("originality/uses.csv")
    started = time.process_time()
    screen(["a dorstop"], task="uses", subject="brick")
    loaded = time.process_time()
    uses = screened(uses)
    each = (time.process_time() - loaded) / len(uses)
    other, invalid, elva = (
        screened(read(name))
        for name in ("originality/other_tasks.csv", "originality/invalid.csv", "definitions/elva.csv")
    )
    chance = random.Random(0)
    held = uses[(uses["split"] == split) & (uses["flag"] == "")]
    mashes = held.assign(response=[mash(chance) for _ in range(len(held))])
    short = held[held["clean"].str.count(" ") < 3].assign(response=lambda rows: rows["clean"])
    boxes = [chance.sample(sorted(short["response"]), chance.randint(2, 6)) for _ in range(1000)]

    report("uses.csv: split", uses["response"].map(split_ideas).map(len) > 1, "at most 2%")
    report("short answers joined by commas: split back", pd.Series([split_ideas(", ".join(b)) == b for b in boxes]))
    report("uses.csv: flagged", uses["flag"] != "", "at most 1%")
    report("uses.csv, rated 2 or more: flagged", uses["flag"][uses["rating"].astype(float) >= 2] != "")
    report("other_tasks.csv: flagged", other["flag"] != "")
    report("invalid.csv, valid: flagged", invalid["flag"][invalid["invalid"] == "0"] != "")
    report("invalid.csv, invalid: flagged", invalid["flag"][invalid["invalid"] == "1"] != "")
    report("elva.csv, English: flagged", elva["flag"][elva["kind"] == "english"] != "")
    report("elva.csv, Spanish: not_english", elva["flag"][elva["kind"] == "spanish"] == "not_english")
    report("elva.csv, no answer: dont_know", elva["flag"][elva["kind"] == "none"] == "dont_know")
    report("random keys: flagged", screened(mashes)["flag"] != "")
    report("one typo: same clean text", unchanged_by(held, lambda _, answer: mistyped(answer, chance)))
    report(
        "padding: same clean text",
        unchanged_by(held, lambda prompt, answer: chance.choice(PADDINGS).format(prompt=prompt, answer=answer)),
    )
    console = Console(width=100)
    console.print(table)
    console.print(f"Processor time: {loaded - started:.2f} s to load, then {each * 1e6:.0f} µs an answer of uses.csv")


if __name__ == "__main__":
    main()
