"""Telling a one-line list ("doorstop, weapon, step") from one idea with commas in it ("unfold, use as a hook")."""

import re
from statistics import median

ETC = re.compile(r"(?:(?:and |& )?(?:etc|ect|et ?cetera)|and so (?:on|forth)|and more|and|or)[.…!]*", re.IGNORECASE)
FIRST_AND = re.compile(r"^(?:and|or|&)\s+", re.IGNORECASE)

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|(?<!\d)\"[^\"]*\"|“[^“”]*”|&#?\w{2,8};")
_COMMA = re.compile(r"(?<!\d),|,(?!\d{3})|[，、]|(?<= )/(?= )")
_STOP = re.compile(r"(?<=\w\w\w)(?<!\betc)(?<!\bmrs)[.!…]++(?=\s)|。", re.IGNORECASE)

# A part that opens so goes on with the part before it.
_GOES_ON = re.compile(
    r"(?:(?:and|or) )?(?:so|then|now|but|yet|(?:in )?which|where|because|since|such as|like|e\.?g|i\.?e|ex|aka|say"
    r"|for example|especially|either|just|instead|rather|when|while|until|unless|although|though|without|by|that|this"
    r"|to make it|(?:it|they)(?: becomes?| will|'ll| would)|you(?: will|'ll)? (?:have|made|get)|there you|voila"
    r"|(?:filled|covered|made) (?:with|in|of)|i guess|i think"
    r"|(?:too|lol|maybe|perhaps|of course|obviously|for sure|if (?:needed|necessary|you want))[.!?]*$)(?![\w-])",
    re.IGNORECASE,
)
# A part that opens so is not complete without the next.
_LEADS_ON = re.compile(
    r"(?:if|when|once|after|while|since|because|instead of|with)\s|(?:well|um+|hm+|ok|okay|so|yes|no|also|maybe|first"
    r"|for example|i think|i guess|idk|i (?:don['’]?t|do not) know|not sure|no idea|sorry|honestly)$",
    re.IGNORECASE,
)
# Steps that get the object ready are not uses of their own.
_PREPARES = re.compile(
    r"(?:(?:you |we |i )?(?:can|could|would) )?(?:(?:unfold|unbend|straighten|deflate|inflate|hollow|unravel|ground)\b"
    r"|(?:cut|break|fold|bend|rip|tear|crush|grind|take|turn|flip|fill|stuff|melt|flatten|empty|sharpen|attach|glue|tie"
    r"|tape|remove|heat)(?: (?:it|them|off|out|up|in|into|onto|with|upside|sideways|(?:a |\w+ )?holes?)\b|$)"
    r"|(?:put|add) .* (?:in|on|inside|to) (?:it|them|the \w+|ends?)$|(?:paint|arrange) (?:in|different)\b)",
    re.IGNORECASE,
)
_RESULT = re.compile(r"(?:and |to )?(?:use|used|make|wear|put|hang|it|you|they|let)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(?:it|them|they|its)\b", re.IGNORECASE)
_EXPLAINS = ("to", "for", "in", "on", "with", "if", "you", "it", "most")
_EXAMPLES = re.compile(r"\b(?:such as|like|including|e\.g|i\.e|for example)\b|\bex\.| - ", re.IGNORECASE)
_FRAME = re.compile(r"^.{0,30}?\b(?:use|used|using)\b.{0,30}?\b(?:as|for|to) (?:an? )?", re.IGNORECASE)
_TWO_NOUNS = re.compile(
    r"((?:an? )?[\w-]+|an? [\w-]+ [\w-]+) (?:and|or) ((?:an? )?[\w-]+|an? [\w-]+ [\w-]+)[.!]?", re.I
)
_SET_PHRASE = re.compile(
    r"arts and crafts|hide and seek|salt and pepper|show and tell|mortar and pestle|bow and arrow|ball and chain"
    r"|mac and cheese|fish and chips|cat and mouse|rock and roll|track and field|trick or treat|truth or dare"
    r"|cops and robbers|breaking and entering",
    re.IGNORECASE,
)
# In words. Longer stretches are the clauses and sentences of one idea.
_LIST_ITEM = 10


def cut(text: str, separator: re.Pattern[str]) -> list[str]:
    """The pieces between the separators that are outside brackets and quotes."""
    return [text[start:end].strip() for start, end in _spans(text, separator)]


def listed(line: str) -> list[str]:
    """The items of a one-line list, or the line itself if it reads as one idea."""
    sentences = _parts(line, _STOP)
    if len(sentences) == 1:
        return _by_commas(line)
    if not _is_list(sentences, _LIST_ITEM - 2):
        return [line]
    return [item for sentence in sentences for item in _by_commas(sentence)]


def _by_commas(line: str) -> list[str]:
    parts = _parts(line, _COMMA)
    if not _is_list(parts, _LIST_ITEM):
        return [line]
    # "doorstop, weapon and step"
    if (pair := _TWO_NOUNS.fullmatch(parts[-1])) and not _SET_PHRASE.search(parts[-1]) and not ETC.fullmatch(pair[2]):
        return [*parts[:-1], *pair.groups()]
    return parts


def _spans(text: str, separator: re.Pattern[str]) -> list[tuple[int, int]]:
    masked = _BRACKETED.sub(lambda match: "_" * len(match[0]), text)
    edges = [0, *(edge for match in separator.finditer(masked) for edge in match.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip()]


def _parts(line: str, separator: re.Pattern[str]) -> list[str]:
    """The pieces, with those that cannot stand alone left on their neighbours."""
    spans: list[tuple[int, int]] = []
    waiting = False
    for start, end in _spans(line, separator):
        part = line[start:end].strip()
        if spans and (waiting or _GOES_ON.match(part)):
            start = spans.pop()[0]
        spans.append((start, end))
        # "Well" opens a sentence, but further on it is something to build.
        leads_on = separator is _COMMA and _LEADS_ON.match(part) and (len(spans) == 1 or " " in part)
        waiting = bool(leads_on) and not waiting
    return [line[start:end].strip() for start, end in spans]


def _is_list(parts: list[str], longest: int) -> bool:
    parts = [part for part in parts if not ETC.fullmatch(part)]
    if len(parts) < 2:
        return False
    first, last = parts[0], parts[-1]
    openings = [FIRST_AND.sub("", part).lower().split()[:2] for part in parts]
    sizes = [len(_FRAME.sub("", part).split()) for part in parts]
    is_parallel = openings[0][0] == openings[-1][0] and (len(parts) > 2 or not _REFERS_BACK.search(last))
    if is_parallel or openings[0] == openings[-1]:
        return median(sizes) <= 2 * longest
    if len(parts) > 4:
        return median(sizes) <= longest
    if max(sizes) > longest + 2 * (len(parts) - 2) or _EXAMPLES.search(first):
        return False
    if _PREPARES.match(first) and (len(parts) == 2 or _RESULT.match(last) or _REFERS_BACK.search(last)):
        return False
    if len(parts) == 2:
        # "Dog bowl, for a tiny dog" and "stick it in a wall, use as a step" explain their first parts.
        explains = openings[1][0] in _EXPLAINS or (FIRST_AND.match(last) and sizes[1] > 3)
        return not explains and not (sizes[0] > 2 and openings[1] == ["use", "as"])
    # "Cut through thick rope, tape, wire": the bare nouns all hang on the first part's verb.
    return sizes[0] < 5 or max(sizes[1:]) > 2 or "," in first
