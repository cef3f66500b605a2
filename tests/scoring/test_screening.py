import os
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorehook.scoring import limits
from scorehook.scoring.columns import FLAGS
from scorehook.scoring.screening import screen

BRICK = {"task": "uses", "subject": "brick"}
ROUND = {"task": "instances", "subject": "round"}
NO_SLEEP = {"task": "consequences", "subject": "if people needed no sleep"}
BUS = {"task": "completion", "subject": "When I got on the school bus, I saw"}
LIGHT = {"task": "scenario", "subject": "a light in the darkness"}
LOITER = {"task": "definition", "subject": "loiter", "reference": "footle; to stand about with no purpose"}
QUESTIONS = [BRICK, ROUND, NO_SLEEP, BUS, LIGHT, LOITER]


def read(text, question=BRICK):
    return screen([text], **question)[0]


def flags(texts, question=BRICK):
    """The flag of each of the texts, which are separated by bars."""
    return {text: read(text, question).flag for text in texts.split("|")}


def assert_flagged(flag, texts, question=BRICK):
    assert flags(texts, question) == dict.fromkeys(texts.split("|"), flag)


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question["task"])
class TestEveryTask:
    def test_nothing_visible_is_blank(self, question):
        assert_flagged("blank", "| |\r\n\t|\u00a0\u200b\ufeff|\x00|<br>|&nbsp;|" + " " * 5000, question)

    def test_not_knowing(self, question):
        assert_flagged(
            "dont_know",
            "idk|IDK!|i.d.k.|idkkk|I don't know|I don’t know.|i dont no|i dont knwo|I do not know, sorry|dunno|DK"
            "|no idea lol|not a clue|I'm not sure|n/a|N/A|None|pass|?|???|¯\\_(ツ)_/¯|🤷|I give up|I forgot"
            "|can't think of anything else|thats all i can think of|I've never heard of this word|no more ideas",
            question,
        )

    def test_mashed_keys_and_filler(self, question):
        assert_flagged(
            "gibberish",
            "asdf|asdfghjkl;|qwerty|zxcvbnm|jkl|sdfsdf|fjdksla|ajsdhfkajsdh|owiejfoiwjef|aaaaaaaa|xxx|sadf|asdf jkl"
            "|hfjdhf jdhfj|sdf sdf sdf|abcdefg|1q2w3e|asdf123|12345678|...|@#$%|👍👍|blah blah blah|test test"
            "|lorem ipsum dolor sit amet|the|the the the|flss kjhhdhlhj",
            question,
        )

    def test_other_languages(self, question):
        assert_flagged(
            "not_english",
            "construir una casa|un arma|martillo|no sé|ein Haus bauen|als Waffe|Türstopper|keine Ahnung|un marteau"
            "|casser une vitre|je ne sais pas|costruire una casa|peso de papel|een huis bouwen|zbudować dom"
            "|盖房子|砖|ドアストッパー|문 받침|строить дом|بناء منزل|घर बनाना",
            question,
        )

    def test_an_essay_is_too_long(self, question):
        assert read("wall " * limits.IDEA_CHARACTERS, question).flag == "too_long"
        assert read(("stack it high " * 200)[: limits.IDEA_CHARACTERS], question).flag is None


@pytest.mark.parametrize(
    "ideas",
    [
        "feng shui|papier mache|sous vide weight|mise en place|objet d'art|bric a brac|wabi sabi|hygge|origami|comal",
        "lego|legos|jenga|nerf target|minecraft|mentos|takis|roomba barrier|gopro mount|tiktok prop|ouija|furby",
        "yeet it|shiv|rizz|cosplay prop|spork|smore|plushie|diy|bbq|cpu holder|tv stand|3d printer base|2x4|h2o|r2d2",
        "trebuchet|quoin|corbel|hod|adze|cairn|pintles|inukshuk|kintsugi|glyph|crypt|rhythm|didgeridoo|chiminea",
        "ax|art|die|gift|hat|war|pom pom|yo yo|couscous|salad|flask|alfalfa|typewriter|property|top row",
        "no parking sign|not a toy|nothing but net|pass it around|know your weight|test strength|idea holder",
        "brick wall|brick oven|bricklaying|well|well cover|can opener|to do list holder|as heavy as a dog",
        "scare crow|green house|cat house|car pet|round table",
    ],
)
def test_unusual_real_ideas_are_neither_flagged_nor_changed(ideas):
    assert {idea: read(idea) for idea in ideas.split("|")} == {idea: (None, idea) for idea in ideas.split("|")}


def test_accents_do_not_make_a_loan_word_foreign():
    assert_flagged(None, "piñata|a piñata stik|papier-mâché|crème brûlée|café decor|déjà vu|jalapeño press|Pokémon")


def test_short_answers_can_be_instances():
    assert_flagged(None, "0|O|8|360|CD|LP|U.F.O.|M&M|π|zzz|brrr|me|pho|pozole|carne asada", ROUND)
    assert_flagged("gibberish", "0|O|8|360|zzz")


def test_a_number_can_define_a_number():
    dozen = {"task": "definition", "subject": "dozen", "reference": "a group of twelve"}
    assert (read("12", dozen).flag, read("12", LOITER).flag) == (None, "gibberish")


@pytest.mark.parametrize(
    ("question", "echoes", "answers"),
    [
        (BRICK, "brick|A brick.|BRICKS|brik|ｂｒｉｃｋ|brick brick|use it as a brick|it's a brick|use it", "red brick"),
        ({"task": "uses", "subject": "paperclip"}, "paper clip|a paper-clip|paperclips", "clip paper|hair clip"),
        ({"task": "uses", "subject": "tin cans"}, "tin can|Tin cans", "can phone"),
        ({"task": "uses", "subject": "a knife"}, "knife|knives", "knife block"),
        ({"task": "uses", "subject": "hammer"}, "a hammer", "to hammer|hammering|hammer it|hammer nails"),
        ({"task": "uses", "subject": "Think of uses for a shoe"}, "a shoe", "shoe horn"),
        ({"task": "instances", "subject": "Name things that are red"}, "red|red things", "red wine"),
        (ROUND, "round|something round|things that are round", "round table|merry go round"),
        (NO_SLEEP, "If people needed no sleep|people need no sleep", "no sleep|people would not need sleep"),
        (BUS, "When I got on the school bus I saw", "a school|the bus driver"),
        (LIGHT, "light in darkness", "a light|a candle"),
        (LOITER, "loiter|to loiter|Loitering|loitr|loiter means loiter|when you loiter", "loiter around|not loiter"),
    ],
)
def test_only_a_bare_echo_is_an_echo(question, echoes, answers):
    assert_flagged("echo", echoes, question)
    assert_flagged(None, answers, question)


def test_not_knowing_inside_an_answer_is_an_answer():
    assert_flagged(None, "when you don't know where to go|I don't know, maybe to wait|not sure of your plans", LOITER)
    assert_flagged(None, "idk maybe a doorstop|hit someone I don't know")


def test_a_way_of_giving_up_can_be_the_right_answer():
    dubious = {"task": "definition", "subject": "dubious", "reference": "doubtful; not certain"}
    assert flags("not sure|I'm not sure|idk", dubious) == {
        "not sure": None,
        "I'm not sure": "dont_know",
        "idk": "dont_know",
    }
    assert read("nothing", {"task": "definition", "subject": "nil", "reference": "zero"}).flag is None
    assert [read("nothing", question).flag for question in (NO_SLEEP, BUS, BRICK)] == [None, None, "dont_know"]
    assert_flagged(None, "no use|sorry|not much|give up|you don't know|to use|ok", LOITER)
    assert read("you wouldn't know what to do", NO_SLEEP).flag is None
    assert read("pass", {"task": "uses", "subject": "ball"}).flag is None
    assert read("skip", {"task": "uses", "subject": "rope"}).flag is None


@pytest.mark.parametrize(
    "answer",
    [
        "Doorstop!",
        "DOORSTOP",
        "  a door stop. ",
        "door-stop",
        "ｄｏｏｒｓｔｏｐ",
        "door\u200bstop 🚪",
        "1. doorstop",
        "<b>doorstop</b>",
        "dorstop",
        "doorsotp",
        "doooorstop",
        "doorstop asdfgh",
        "you could use the brick as a doorstop",
        "You could use bricks for a doorstop or something",
        "It can also be used as a doorstop",
        "I think you could maybe use it as a doorstop lol",
        "One creative use for a brick would be as a doorstop, I guess",
        "it would make a good doorstop",
        "turn it into a doorstop if you wanted to",
        "I don't know, maybe a doorstop?",
        "you coud use the brik as a doorstop",
    ],
)
def test_case_punctuation_typos_and_padding_leave_the_same_text(answer):
    assert read(answer) == (None, "doorstop")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("wepon", "weapon"),
        ("hamer", "hammer"),
        ("w3apon", "weapon"),
        ("paper wieght", "paperweight"),
        ("plant pto", "plant pot"),
        ("bild a hous", "build a house"),
        ("brek a windo", "break a window"),
        ("nife", "knife"),
        ("skool", "school"),
        ("fone stand", "phone stand"),
        ("elefant", "elephant"),
        ("ballon", "balloon"),
        ("excersice", "exercise"),
        ("soooo heavy", "so heavy"),
        ("waterbottle", "water bottle"),
        ("rocketship", "rocket ship"),
        ("stepstool", "step stool"),
        ("so it doesnt move", "so it doesn't move"),
        ("cook w/o a pan", "cook without a pan"),
    ],
)
def test_typos_are_mended(typed, meant):
    assert read(typed) == (None, meant)


@pytest.mark.parametrize(
    ("question", "answer", "clean"),
    [
        (BRICK, "you could use a brick to build a house", "build a house"),
        (BRICK, "throw the brick at a window", "throw it at a window"),
        (BRICK, "paint the brick wall", "paint the brick wall"),
        (BRICK, "hit someone with the brick", "hit someone"),
        (BRICK, "you can't eat it", "you can't eat it"),
        (BRICK, "you could not eat it", "you could not eat it"),
        ({"task": "uses", "subject": "can"}, "you can use a can as a drum", "drum"),
        ({"task": "uses", "subject": "can"}, "A can can be used as a drum", "drum"),
        (LOITER, "I don't know what loiter means but maybe to wait", "to wait"),
        (ROUND, "I think a ball is round", "ball"),
        (NO_SLEEP, "If people needed no sleep, we would work more", "we would work more"),
        (NO_SLEEP, "it would change the way I think", "it would change the way i think"),
        (NO_SLEEP, "I would say hi to owls", "i would say hi to owls"),
        (BUS, "When I got on the school bus, I saw a goat", "goat"),
        (LIGHT, "A light in the darkness could be a firefly", "firefly"),
        (LOITER, "It means to hang around", "to hang around"),
        (LOITER, "I think loiter means to hang around", "to hang around"),
        (LOITER, "I don't know, maybe to hang around?", "to hang around"),
        (LOITER, "to hang around but I'm not sure", "to hang around"),
        (LOITER, "It means not to move", "not to move"),
        (LOITER, "it doesn't mean to move", "it doesn't mean to move"),
        (LOITER, "I don't think it means to move", "i don't think it means to move"),
        (LOITER, "you cant leave", "you can't leave"),
        (LOITER, "Wait; stand, linger.", "wait, stand, linger"),
        (LOITER, "probably waiting", "probably waiting"),
        (LOITER, "Probably to wait", "to wait"),
        (LOITER, "a means of delay", "a means of delay"),
        (LOITER, "lighter", "lighter"),
        (LOITER, "footle", "footle"),
        (LOITER, "fotle", "footle"),
    ],
)
def test_padding_is_cut_and_meaning_is_kept(question, answer, clean):
    assert read(answer, question) == (None, clean)


def test_a_flagged_answer_keeps_its_text_in_case_the_flag_is_overruled():
    assert [read(text).clean for text in ("A brick", "Una casa grande", "No idea")] == [
        "brick",
        "una casa grande",
        "no idea",
    ]


PIECES = st.sampled_from(
    [
        *"\x00\ud800\udfff🧱 ,.?'_&İßﷺ٣²\u0301\n",
        "brick",
        "use it as ",
        "a ",
        "idk",
        "asdf",
        "wepon",
        "casa ",
        "&#0;",
        " lol",
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=6), max_size=10).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(TEXTS, TEXTS, st.sampled_from([question["task"] for question in QUESTIONS]), st.just("brick") | TEXTS)
def test_any_text_gets_a_known_flag_and_a_clean_text(text, other, task, subject):
    question = {"task": task, "subject": subject, "reference": other if task == "definition" else ""}
    flag, clean = read(text, question)
    assert flag in (None, *FLAGS) and flag != "duplicate"
    assert clean or flag
    assert b"\x00" not in clean.encode("utf-8")
    assert clean == " ".join(clean.split())
    assert screen([other, text, other], **question)[1] == (flag, clean)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["you", "could", "use", "it", "as", "a", "not", "brick", "wepon", "wall"]), max_size=8))
def test_case_and_end_marks_never_matter_and_a_negator_is_never_cut(words):
    text = " ".join(["maybe", *words])
    assert read(f" {text.upper()}!") == read(text)
    assert read(text).clean.split().count("not") == words.count("not")


@pytest.mark.parametrize("question", [BRICK, LOITER], ids=["uses", "definition"])
@pytest.mark.parametrize(
    "unit", ["a", "a ", "a.", "ha", "lol", "as ", "also ", "idk ", " lol", "1", "b r ", "ﷺ", "the brick "]
)
def test_a_long_run_of_one_thing_takes_linear_time(unit, question):
    read("a wepon")
    started = time.process_time()
    for size in (99, limits.IDEA_CHARACTERS, limits.ANSWER_CHARACTERS):
        read((unit * size)[: size - 1] + "x", question)
    assert time.process_time() - started < 0.5


def test_every_process_reads_alike_and_english_needs_no_language_model():
    script = (
        "import sys; from scorehook.scoring.screening import screen;"
        "print(screen(['a wepon', 'xat', 'bat rat', 'baaad'], task='uses', subject='cat hat mat'));"
        "assert 'fasttext' not in sys.modules"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("laugh", ["haha", "hahaha", "lololol"])
def test_laughter_can_finish_a_sentence_but_is_no_use(laugh):
    assert (read(laugh, BUS).flag, read(laugh, BRICK).flag) == (None, "gibberish")
