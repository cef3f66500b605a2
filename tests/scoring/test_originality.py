import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorehook.scoring.originality import OriginalityModel
from scorehook.scoring.originality.prompts import QUESTIONS, gist, subject

IDEAS = [
    "doorstop",
    "build a wall",
    "build a house",
    "weapon",
    "grind it into red pigment",
    "heat it and warm a bed",
    "boat anchor",
    "exercise weight",
    "crack walnuts",
    "carve a tiny chess set out of it",
]


@pytest.fixture(scope="module")
def model(scorer):
    return scorer.instruments.originality()


def scores(scorer, prompt, answers, task="uses"):
    return [idea["originality"] for idea in scorer.ideas(prompt, answers, task)["ideas"]]


@pytest.mark.parametrize(
    ("task", "prompt", "obvious", "original"),
    [
        ("uses", "brick", "build a house", "grind it into pigment for cave paintings"),
        ("uses", "paperclip", "hold papers together", "antenna for a toy robot"),
        ("uses", "spatula", "flip pancakes", "diving board for a pet frog"),
        ("uses", "thermos", "keep coffee hot", "time capsule buried in the garden"),
        ("instances", "round", "ball", "the ripple around a raindrop in a puddle"),
        ("instances", "things that are purple", "grapes", "a bruise on a boxer three days after the fight"),
        ("consequences", "if cars could fly", "cars would be in the air", "birds would need driving licences"),
        ("completion", "At the zoo I", "saw animals", "swapped places with a penguin who did my homework"),
        ("scenario", "a splash in the water", "a fish", "a mermaid dropping her wedding cake"),
    ],
)
def test_an_original_idea_outscores_the_obvious_one(scorer, task, prompt, obvious, original):
    low, high = scores(scorer, prompt, [obvious, original], task)
    assert 1 <= low < high - 0.4 <= 4.6


def test_an_answer_is_judged_against_its_prompt(scorer):
    assert scores(scorer, "spatula", ["flip pancakes"])[0] < scores(scorer, "snowshoe", ["flip pancakes"])[0] - 0.5


def test_a_long_prompt_leaves_room_for_the_answer(scorer):
    story = "It was late in the evening and the wind was blowing through the old trees by the house. " * 6 + "I saw"
    low, high = scores(scorer, story, ["a tree", "a penguin who offered to do my homework on the moon"], "completion")
    assert low < high - 0.4


@pytest.mark.parametrize("prompt", ["brick", "thermos"])
def test_random_words_do_not_outscore_real_ideas(scorer, prompt):
    salads = [
        "purple monkey dishwasher algebra",
        "volcano senate whisper cheese",
        "quantum giraffe velvet tuesday moon",
    ]
    real = ["carve a tiny chess set out of it", "pendulum for a giant clock", "hide a spare key inside"]
    assert max(scores(scorer, prompt, salads)) < min(scores(scorer, prompt, real))


@pytest.mark.parametrize("variant", ["BOAT ANCHOR!!", "boat anchr", "You could use the brick as a boat anchor."])
def test_case_typos_and_padding_leave_a_score_alone(scorer, variant):
    assert scores(scorer, "brick", [variant]) == scores(scorer, "brick", ["boat anchor"])


@pytest.mark.parametrize(
    ("task", "prompt", "expected"),
    [
        ("uses", "A Brick.", "brick"),
        ("uses", "List as many unusual uses as you can for a paper clip", "paperclip"),
        ("uses", "Think of as many uses for a brick as you can", "brick"),
        ("uses", "What could you do with a pair of pants?", "pants"),
        ("uses", "roll of tape", "roll of tape"),
        ("uses", "used tea bag", "used tea bag"),
        ("uses", "anchor", "anchor"),
        ("instances", "Name all the things you can think of that are round", "round"),
        ("instances", "round things", "round"),
        ("instances", "things that make a noise", "noise"),
        ("consequences", "What would happen if people needed no sleep?", "people needed no sleep"),
        ("consequences", "people needed no sleep", "people needed no sleep"),
        ("completion", "If I were a bird", "if i were a bird"),
        ("uses", "???", "???"),
    ],
)
def test_an_instruction_is_cut_to_its_subject(task, prompt, expected):
    assert subject(task, prompt) == expected


def test_a_prompt_is_known_under_its_own_task_in_any_wording(model):
    assert model.knows("uses", "a paper clip") and model.knows("consequences", "What if people needed no sleep?")
    assert not any([model.knows("uses", "spatula"), model.knows("instances", "brick"), model.knows("uses", "uses")])


def test_a_gist_drops_the_object_and_keeps_a_negation():
    assert gist("link paper clips into a chain for paper", "paperclip") == "link chain paper"
    assert gist("there would be no beds") == "no beds"
    assert gist("the brick", "brick") == "the brick"


@settings(max_examples=15)
@given(st.lists(st.sampled_from(IDEAS) | st.text(max_size=200), min_size=1, max_size=8), st.sampled_from([*QUESTIONS]))
def test_any_text_scores_the_same_alone_and_in_a_batch(model, texts, task):
    together = model.predict(task, "brick", texts)
    assert ((together.originality >= 1) & (together.originality <= 5)).all()
    for place, text in enumerate(texts):
        for alone, batched in zip(model.predict(task, "brick", [text]), together, strict=True):
            assert np.array_equal(alone[0], batched[place])


def test_threads_and_large_batches_change_nothing(model):
    texts = [f"{first} or {second}" for first in IDEAS for second in IDEAS]
    expected = [model.predict("uses", "brick", [text]).originality[0] for text in texts]
    assert OriginalityModel(threads=2).predict("uses", "brick", texts * 3).originality.tolist() == expected * 3


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("doorstop", "doorstop"),
        ("doorstop", "to hold the door open"),
        ("paperweight", "hold down papers"),
        ("build a house", "building houses"),
        ("break a window", "smash windows"),
        ("kill bugs", "killing insects"),
        ("writing tool", "a tool for writing"),
    ],
)
def test_a_reworded_idea_is_a_duplicate(scorer, first, second):
    result = scorer.ideas("brick", [first, "boat anchor", second])
    assert [idea["flag"] for idea in result["ideas"]] == [None, None, "duplicate"]
    assert result["ideas"][2]["originality"] is not None
    assert result["flexibility"] == scorer.ideas("brick", [first, "boat anchor"])["flexibility"]


@pytest.mark.parametrize(
    ("task", "prompt", "answers"),
    [
        ("uses", "brick", ["build a house", "build a wall", "build a dog house", "build a bird house"]),
        ("uses", "brick", ["door stop", "door knocker", "break a window", "hold a window open"]),
        ("uses", "brick", ["brick oven", "brick road", "brick wall", "write on it", "write with it"]),
        ("uses", "key", ["charm necklace", "charm bracelet", "can opener", "letter opener"]),
        ("instances", "round", ["basketball", "baseball", "tennis ball", "golf ball", "ball"]),
        (
            "consequences",
            "if people needed no sleep",
            ["more accidents", "fewer accidents", "more coffee", "no coffee"],
        ),
    ],
)
def test_different_ideas_that_share_a_word_all_count(scorer, task, prompt, answers):
    assert scorer.ideas(prompt, answers, task)["fluency"] == len(answers)


def test_flexibility_counts_kinds_of_idea(scorer):
    alike = scorer.ideas("paperclip", ["necklace", "bracelet", "earring", "ring"])
    varied = scorer.ideas("paperclip", ["necklace", "pick a lock", "fish hook", "reset a router"])
    assert alike["fluency"] == varied["fluency"] == 4
    assert 1 <= alike["flexibility"] < 2.5 and 3.5 < varied["flexibility"] <= 4


@settings(max_examples=15)
@given(st.permutations(IDEAS), st.integers(1, len(IDEAS)))
def test_flexibility_ignores_order_and_a_gain_ignores_later_ideas(model, ideas, count):
    def gains(texts):
        return model.compare("brick", texts, model.predict("uses", "brick", texts).meaning)[1]

    assert gains(ideas).sum() == pytest.approx(gains(IDEAS).sum())
    assert gains(ideas[:count]).tolist() == gains(ideas)[:count].tolist()
