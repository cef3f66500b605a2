"""How prompts and answers are put to the networks."""

import re
from functools import lru_cache

from ..text import STOP_WORDS
from ..transformer import END, MAX_TOKENS, START, Tokens, pieces

# No scenarios have been rated, so the model reads one as it does a sentence to complete.
QUESTIONS = {"uses": "{} use", "instances": "{} thing", "consequences": "if {}", "completion": "{}", "scenario": "{}"}
# Phrases that obvious answers resemble.
OBVIOUS = {
    "uses": ("using a {}", "use a {} to", "{} use"),
    "instances": ("{}", "{} things"),
    "consequences": ("if {}",),
    "completion": ("{}",),
    "scenario": ("{}",),
}
# Tasks whose answers often name the subject.
NAMING = ("uses", "instances")
# Stop words that turn an idea round.
_FEWER = """
    no not never nobody less fewer without cannot can't cant don't dont doesn't doesnt won't wont wouldn't wouldnt
    couldn't couldnt
"""
FEWER = frozenset(_FEWER.split())
MORE = frozenset({"more"})
_SKIPPED = STOP_WORDS - FEWER - MORE

# Researchers often give the whole instruction as the prompt. What stands before and after its subject:
_INSTRUCTION = {
    "uses": (
        r"(?:.*\b(?:uses? (?:\w+ ){0,8}?(?:for|of)|do with|(?:to|you) use) )?(?:(?:an?|the|some) )?(?:pair of )?",
        "(?: (?:as )?(?:you can|possible).*)?",
    ),
    "instances": (
        r"(?:.*?\b(?:things?|something|objects?|items?)(?: \w+){0,5}? (?:that|which) (?:(?:are|is) )?)?",
        "(?: things?)?",
    ),
    "consequences": (r"(?:.*?\b(?:if|suppose|imagine)(?: that)?(?: if)? )?", "(?: what would happen)?"),
}
# Other names for prompts in the training data.
_NAMES = {
    "paper clip": "paperclip",
    "light bulb": "lightbulb",
    "tooth brush": "toothbrush",
    "back pack": "backpack",
    "tyre": "tire",
    "car tire": "tire",
    "automobile tire": "tire",
    "cardboard box": "box",
    "wooden pencil": "pencil",
    "trousers": "pants",
    "make noise": "noise",
    "make a noise": "noise",
    "will make a noise": "noise",
}


def plain(text: str) -> str:
    """Lower case, without punctuation."""
    return " ".join(re.findall(r"\w+(?:'\w+)*", text.casefold().replace("’", "'")))


@lru_cache(maxsize=1024)
def subject(task: str, prompt: str) -> str:
    """What the prompt asks about: "Name unusual uses for a Brick." and "brick" have one subject."""
    before, after = _INSTRUCTION.get(task, ("", ""))
    found = re.fullmatch(f"{before}(.+?){after}", plain(prompt))
    return _NAMES.get(found[1], found[1]) if found else prompt


def question(task: str, prompt: str) -> str:
    return QUESTIONS[task].format(subject(task, prompt))


def put(question: str, answer: str) -> str:
    """The text that a teacher rates."""
    return f"{question}: {answer}"


def put_tokens(question: str, answer: str) -> Tokens:
    """The same for the shipped network. It has learned to do without the closing mark, which would cost time."""
    return [START, *_question_tokens(question), END, *pieces(answer)][:MAX_TOKENS]


@lru_cache(maxsize=1024)
def _question_tokens(question: str) -> Tokens:
    """At most half of what is read, so that a long prompt cannot crowd out the answer."""
    return pieces(question.removesuffix(" use"))[-MAX_TOKENS // 2 :]


def gist(text: str, name: str = "") -> str:
    """An answer's content words, without the object's name, which would make all answers that use it look alike."""
    kept = _mention(name).sub(" ", text) if name else text
    return " ".join(word for word in kept.split() if word not in _SKIPPED) or text


@lru_cache(maxsize=1024)
def _mention(name: str) -> re.Pattern[str]:
    """The name or its last word, however it is spaced, in the singular or the plural."""
    forms = (" ?".join(map(re.escape, form.replace(" ", ""))) for form in (name, name.rpartition(" ")[2]))
    return re.compile(rf"\b(?:{'|'.join(forms)})(?:e?s|'s)?\b")
