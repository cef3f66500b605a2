import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorehook.scoring import limits
from scorehook.scoring.splitting import split_ideas

THREE = ["doorstop", "paper weight", "build a wall"]


@pytest.mark.parametrize(
    "box",
    [
        "{}\n{}\n{}",
        "{}\r\n{}\r\n{}\r\n",
        "{}\r{}\r{}",
        "\n\n  {}  \n\n\n{}\u2028{}\n \n",
        "- {}\n- {}\n- {}",
        "-{}\n-{}\n-{}",
        "* {}\n* {}\n* {}\n*",
        "• {}\n• {}\n• {}",
        "\uf0b7\t{}\n\uf0b7\t{}\n\uf0b7\t{}",
        "-> {}\n-> {}\n-> {}",
        "1. {}\n2. {}\n3. {}\n4.\n5.",
        "1.{}\n2.{}\n3.{}",
        "1.\t{}\n2.\t{}\n3.\t{}",
        "1) {}\n2) {}\n4) {}",
        "(1) {}\n(2) {}\n(3) {}",
        "1 - {}\n2 - {}\n3 - {}",
        "1-{}\n2-{}\n3-{}",
        "1 {}\n2 {}\n3 {}",
        "#1 {}\n#2 {}\n#3 {}",
        "Idea 1: {}\nIdea 2: {}\nIdea 3: {}",
        "a) {}\nb) {}\nc) {}",
        "A. {}\nB. {}\nC. {}",
        "i. {}\nii. {}\niii. {}",
        "1. {} 2. {} 3. {}",
        "1) {}, 2) {}, 3) {}",
        "(1) {} (2) {} (3) {}",
        "#1 {} #2 {} #3 {}",
        "a) {} b) {} c) {}",
        "1. {} 2. {}\n3. {}",
        "- {} - {} - {}",
        "• {} • {} • {}",
        "{}; {}; {}",
        "{};{};{};",
        "{}; {}\n{}",
        "{}; {}; and {}",
        "{}\t{}\t{}",
        "{} | {} | {}",
        "{} / {} / {}",
        "{}, {}, {}",
        "{},{},{},",
        "{} , {} ,, {}",
        "{}, {}, and {}",
        "{}, {}, or {}",
        "{}, {}, {}, etc.",
        "{}, {}, {} etc",
        "{}, {}, {}, and",
        "{}, {}, {}, and so on...",
        "{},\n{},\n{}",
        "{}. {}. {}",
        "{}... {}... {}",
        "{}, {}. {}",
        "Uses for a brick:\n{}\n{}\n{}",
        "You could use it for: {}, {}, {}",
        "My ideas: 1. {} 2. {} 3. {}",
        "Use for a brick:\r\n{}\r\n{}\r\n{}",
        "3 uses: {}, {}, {}",
        "A brick can be used as a:\n{}\n{}\n{}",
        "Things to do with a brick: {}; {}; {}",
        "With a brick you can : {}\n{}\n{}",
    ],
)
def test_each_way_of_typing_a_list_gives_the_same_ideas(box):
    assert split_ideas(box.format(*THREE)) == THREE


@pytest.mark.parametrize(
    "idea",
    [
        "Unfold, use as ear scratcher",
        "cut it in half, fill it with soil, and use it as a planter",
        "heat it up, keep your bed warm",
        "if it is hollow, hide money in it",
        "Well, you could build a house",
        "I don't know, maybe a doorstop",
        "instead of a dumbbell, lift a brick",
        "put it behind a wheel, so the car stays put",
        "hold things down, like papers, maps",
        "a dog bowl, for a tiny dog",
        "stick it in a wall, use as a step",
        "garden edging (beds, paths; ponds)",
        'paint "keep out, please" on it',
        "sell it for $1,000",
        "a 2.5 kg weight",
        "12:30 marker on a sundial",
        "2 bricks make a goal",
        "2 - 3 bricks make a step",
        "#2 pencil holder",
        "-40 degree ice pack",
        "hammer/mallet",
        "tic-tac-toe piece",
        "weapon - throw it",
        "salt and pepper grinder",
        "Mr. Potato Head stand",
        "break things, e.g. windows",
        "so you don;t slip",
        "a gift ;)",
        "nuts &amp; bolts tray",
        "murder, of course",
        "Use: doorstop",
        "Paint a face on the brick and give it a name. Now you have a pet.",
        "Take two bottles and cut off both of the lids. Glue them together for a tiny container.",
        "0",
        "???",
    ],
)
def test_one_idea_stays_whole(idea):
    assert split_ideas(idea) == [idea]


@pytest.mark.parametrize(
    ("box", "ideas"),
    [
        ("doorstop, weapon", ["doorstop", "weapon"]),
        ("build a house, break a window", ["build a house", "break a window"]),
        ("weapon, hold the door open", ["weapon", "hold the door open"]),
        ("hold the door open on windy days, weapon", ["hold the door open on windy days", "weapon"]),
        ("throw it, sit on it, paint it", ["throw it", "sit on it", "paint it"]),
        ("use it as a step, use it as a hammer", ["use it as a step", "use it as a hammer"]),
        ("cut paper, open letters, spread butter", ["cut paper", "open letters", "spread butter"]),
        ("doorstop, weapon and step", ["doorstop", "weapon", "step"]),
        ("doorstop, arts and crafts", ["doorstop", "arts and crafts"]),
        ("wall, well, oven", ["wall", "well", "oven"]),
        ("step, so you can reach, weapon, oven", ["step, so you can reach", "weapon", "oven"]),
        ("art (paint, chalk), weapon", ["art (paint, chalk)", "weapon"]),
        ("You could use it as a step, a weapon, or a pot", ["You could use it as a step", "a weapon", "a pot"]),
        ("You can build a wall. You can break a window.", ["You can build a wall", "You can break a window."]),
        ("build a house, shed or wall\nweapon", ["build a house, shed or wall", "weapon"]),
        ("Unfold, use as a hook; pick a lock", ["Unfold, use as a hook", "pick a lock"]),
        ("1. 2 bricks as a goal 2. stack 5. high", ["2 bricks as a goal", "stack 5. high"]),
        ("2 bricks as a goal\n4 bricks as a stove", ["2 bricks as a goal", "4 bricks as a stove"]),
        ("doorstop:\nweapon", ["doorstop:", "weapon"]),
        ("weapon\nweapon", ["weapon", "weapon"]),
        ("ball, 0, CD", ["ball", "0", "CD"]),
        ("1. doorstop", ["doorstop"]),
        ("盖房子，武器", ["盖房子", "武器"]),
    ],
)
def test_lists(box, ideas):
    assert split_ideas(box) == ideas


@pytest.mark.parametrize("box", ["", " ", "\r\n\t\n", "1.\n2.\n3.", "-\n-", ";;"])
def test_a_blank_box_has_no_ideas(box):
    assert split_ideas(box) == []


def test_a_box_over_the_limit_is_left_whole():
    box = "a use\n" * limits.ANSWER_CHARACTERS
    assert split_ideas(box) == [box]


@pytest.mark.parametrize(
    "idea",
    [
        "Use it as a weapon: throw it",
        "Trash can: for waste",
        "People would be bored: no work",
        "Hold things: pens",
        "Hold some things. Ex: pens",
    ],
)
def test_a_first_idea_with_a_colon_is_no_heading(idea):
    assert split_ideas(f"{idea}\ndoorstop\nhat") == [idea, "doorstop", "hat"]


PIECES = st.sampled_from([*'\n\r;,.-•()"1 2.:\x00\ud800🧱İ٣²', "and", "etc", "use", "a)", "it", "1. ", "2. ", "uses: "])


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(PIECES | st.text(max_size=4), max_size=25).map("".join))
def test_ideas_are_stretches_of_the_box_in_order(box):
    at = 0
    for idea in split_ideas(box):
        assert idea and idea == idea.strip()
        at = box.index(idea, at) + len(idea)


@pytest.mark.parametrize("unit", [" ", ",", "(", '"', "-", ".", "1", "1. ", "a, ", "so, ", "use ", "put ", "aaa.", "“"])
def test_a_full_box_of_one_thing_takes_linear_time(unit):
    box = f"put, x{unit * limits.ANSWER_CHARACTERS}"[: limits.ANSWER_CHARACTERS - 3] + ", y"
    started = time.process_time()
    split_ideas(box)
    split_ideas(box[5:])
    assert time.process_time() - started < 1


@pytest.mark.parametrize(
    "idea",
    [
        "Write answers on it: a cheat sheet",
        "Prop up things you own: books",
        "doorstop - to keep a door open",
        'as a 6" ruler',
    ],
)
@pytest.mark.parametrize("box", ["{}\n{}\n{}", "- {}\n- {}\n- {}", "{}; {}; {}"])
def test_an_idea_with_marks_of_its_own_is_the_same_in_any_list(box, idea):
    ideas = [idea, "weapon", '2" step']
    assert split_ideas(box.format(*ideas)) == ideas
