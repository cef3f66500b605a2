"""The rated answers, and which of them each round of training may see."""

import zlib
from pathlib import Path

import pandas as pd

from ...originality.prompts import plain, question
from ...screening import screen

SOURCE = "Organisciak, Acar, Dumas & Berthiaume 2023, human ratings from nine studies (massivetexts/ocsai, MIT)"

# Prompts join training in rounds, so that each round's model can be measured on prompts that it has never seen.
VALIDATION, UNSEEN, SHIPPED = range(3)
VALIDATION_OBJECTS = ("fork", "rope", "sock", "tire")
# The other tasks come with no split. These beginnings take in every wording of a prompt.
VALIDATION_PROMPTS = ("noise", "wet", "tasty", "if EVERYONE SHRANK", "When I was at lunch", "When I opened my closet")
HELD_OUT_PROMPTS = (
    "round",
    "smelly",
    "soft",
    "if PEOPLE NEEDED NO SLEEP",
    "if ALIENS LANDED",
    "if RAIN WAS MADE",
    "When the kids were in the library",
    "It started raining",
)


def read(data: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(data / "originality" / f"{name}.csv", keep_default_na=False)


def rated(data: Path) -> pd.DataFrame:
    """Every rated answer, with its `split` (train, val or test) and the first `round` that may see its prompt."""
    uses, other = read(data, "uses"), read(data, "other_tasks")
    uses["round"] = SHIPPED * (uses["split_by_prompt"] == "test") + uses["prompt"].isin(VALIDATION_OBJECTS)
    held_out, validation = (other["prompt"].str.startswith(some) for some in (HELD_OUT_PROMPTS, VALIDATION_PROMPTS))
    other["round"] = SHIPPED * held_out + validation
    # By text alone, so that an answer is on one side under every prompt and wording.
    lots = [zlib.crc32(plain(text).encode()) % 20 for text in other["response"]]
    other["split"] = ["test" if lot < 3 else "val" if lot == 3 else "train" for lot in lots]
    rows = pd.concat([uses.drop(columns="split_by_prompt"), other], ignore_index=True)
    rows["question"] = [question(task, prompt) for task, prompt in zip(rows["task"], rows["prompt"], strict=True)]
    return rows


def screened(rows: pd.DataFrame) -> list[str]:
    """Each row's `text` as the model gets it when scoring."""
    clean = rows["text"].copy()
    for _, group in rows.groupby("question"):
        task, prompt = group.iloc[0][["task", "prompt"]]
        readings = screen(list(group["text"]), task=task, subject=prompt.lower())
        clean[group.index] = [plain(reading.clean) for reading in readings]
    return list(clean)


def visible(rows: pd.DataFrame, number: int) -> pd.DataFrame:
    """What a round learns from. Until the last, the `val` rows are kept back to choose settings on."""
    splits = ["train", "val"] if number == SHIPPED else ["train"]
    return rows.loc[(rows["round"] <= number) & rows["split"].isin(splits)]
