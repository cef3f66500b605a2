"""A study's definition: the same shape as TOML in a file and as JSON in the API."""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from . import limits
from .calibration import Calibration
from .digest import digest
from .errors import InputError, explain
from .norms import Norms
from .saved import SavedNorms, norms_for, read_calibration, read_norms

Task = Literal["uses", "instances", "consequences", "completion", "scenario", "definition"]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]*$", max_length=100)]
Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.IDEA_CHARACTERS, pattern=r"^[^\x00]*$"),
]
Texts = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Part(BaseModel):
    """A mistyped key is refused: ignoring it would silently change scores."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def parse(cls, data: Any) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(explain(error)) from None

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Validated afresh: pydantic's own copy would carry over cached properties that the update makes untrue."""
        return self.parse({name: getattr(self, name) for name in type(self).model_fields} | dict(update or {}))


class Item(Part):
    """One question: an open-ended task with a `prompt`, or a `word` to define against its `reference`."""

    task: Task = "uses"
    prompt: Text | None = None
    word: Text | None = None
    reference: Texts = Field(default=[], max_length=limits.REFERENCES)
    field: Texts = []
    split: bool = True
    common: Texts = Field(default=[], max_length=100)
    norms: Norms | None = None
    calibration: Calibration | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_word_is_for_defining(cls, data: Any) -> Any:
        return {"task": "definition", **data} if isinstance(data, dict) and data.get("word") else data

    @model_validator(mode="after")
    def _fits_its_task(self) -> Self:
        if self.is_definition:
            needed, foreign = ["reference"], ["prompt", "common", "norms"]
        else:
            needed, foreign = ["prompt"], ["word", "reference"]
        for name in needed:
            if not getattr(self, name):
                hint = f" (`scorehook senses {self.word}` lists WordNet's to choose from)" if self.word else ""
                raise ValueError(f"a {self.task} item needs `{name}`{hint}")
        for name in foreign:
            if getattr(self, name):
                raise ValueError(f"a {self.task} item has no use for `{name}`: remove it, or change `task`")
        return self

    @property
    def is_definition(self) -> bool:
        return self.task == "definition"

    @property
    def subject(self) -> str:
        """The prompt or the word, as the models read it."""
        return " ".join((self.prompt or self.word or "").lower().split())

    @property
    def question(self) -> str:
        """Equal for two items exactly when an answer to one would be rated as an answer to the other."""
        return " | ".join([self.task, self.subject, *(" ".join(text.lower().split()) for text in self.reference)])

    @cached_property
    def digest(self) -> str:
        """Names all of the item that bears on its scores. Where the platform keeps the answer does not."""
        calibration = self.calibration and self.calibration.only(self.question).model_dump(exclude={"report"})
        norms = self.norms and self.norms.model_dump(mode="json")
        return digest(self.question, self.split, self.common, norms, calibration)


def _names_its_word(item: Item) -> Item:
    """A tidy table may compare two texts with no word to leave out. In a study that is a slip."""
    if item.is_definition and not item.word:
        raise ValueError("a definition item needs `word`")
    return item


class Fields(Part):
    """The platform's fields that hold the participant, the occasion, and other values to export."""

    participant: Text | None = None
    occasion: Text | None = None
    meta: Texts = []


class Callback(Part):
    url: Text


class Qualtrics(Part):
    base_url: Text
    survey_id: Text
    api_token: Text | None = None
    client_id: Text | None = None
    client_secret: Text | None = None
    shared_key: Text | None = None

    @field_validator("base_url")
    @classmethod
    def _the_host_alone(cls, url: str) -> str:
        """People paste a data centre's id, a host, the API's address or that of the survey's editor."""
        if re.fullmatch(r"[a-z]{2,3}[0-9]", url, re.IGNORECASE):
            url += ".qualtrics.com"
        if host := re.fullmatch(r"(?:https://)?([\w.-]+\.qualtrics\.com)(?:[/?#].*)?", url, re.IGNORECASE):
            return f"https://{host[1].lower()}"
        return url.rstrip("/").removesuffix("/API/v3")

    @field_validator("survey_id")
    @classmethod
    def _the_id_alone(cls, text: str) -> str:
        if not (found := re.search(r"\bSV_[\w.-]+", text, re.ASCII)):
            raise ValueError("must start with SV_, as in the address of the survey's editor")
        return found[0]

    @field_validator("api_token", "client_id", "client_secret")
    @classmethod
    def _fits_in_a_header(cls, secret: str | None) -> str | None:
        if secret and not re.fullmatch("[!-~]+", secret):
            raise ValueError("has a space or an unusual character in it: copy it again")
        return secret


class Study(Part):
    items: dict[Name, Annotated[Item, AfterValidator(_names_its_word)]] = Field(min_length=1, max_length=limits.ITEMS)
    feedback: bool = False
    space: Text | None = None
    fields: Fields = Fields()
    callback: Callback | None = None
    qualtrics: Qualtrics | None = None

    @classmethod
    def from_file(cls, path: str | Path, *, space: Path | None = None) -> Self:
        """Read a TOML study. Its `space`, and its items' `norms` and `calibration`, are paths from its folder.

        A `space` given here stands in for the study's own.
        """
        path = Path(path)
        try:
            data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if space:
                data["space"] = str(space.resolve())
            elif isinstance(data.get("space"), str):
                data["space"] = str((path.parent / data["space"]).resolve())
            if isinstance(items := data.get("items"), dict):
                readers = cache(read_norms), cache(read_calibration)
                data["items"] = {name: _with_files(item, path.parent, *readers) for name, item in items.items()}
            return cls.parse(data)
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: {error}") from None

    @model_validator(mode="after")
    def _a_field_has_one_item(self) -> Self:
        for name, item in self.items.items():
            for field in item.field or [name]:
                if (other := self.item_by_field[field.casefold()]) != name:
                    raise ValueError(f"items `{name}` and `{other}` both read the field `{field}`")
        return self

    @cached_property
    def item_by_field(self) -> dict[str, str]:
        """Item names by case-folded field. An item also answers to its own name, unless that is another's field."""
        own = {name.casefold(): name for name in self.items}
        return own | {field.casefold(): name for name, item in self.items.items() for field in item.field or [name]}


def _with_files(
    item: Any, folder: Path, norms: Callable[[Path], SavedNorms], calibration: Callable[[Path], Calibration]
) -> Any:
    """The item with its own part of the files that it names."""
    if not isinstance(item, dict) or not any(isinstance(item.get(name), str) for name in ("norms", "calibration")):
        return item
    loaded, question = dict(item), Item.parse(item | {"norms": None, "calibration": None}).question
    if isinstance(item.get("norms"), str):
        loaded["norms"] = norms_for(question, norms(folder / item["norms"]))
    if isinstance(item.get("calibration"), str):
        loaded["calibration"] = calibration(folder / item["calibration"]).only(question)
    return loaded
