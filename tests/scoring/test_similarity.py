from math import log, log10, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scorehook.scoring import similarity
from scorehook.scoring.common import common_words, shipped_common
from scorehook.scoring.errors import InputError
from scorehook.scoring.similarity import MEASURES, Comparison, pair_similarities
from scorehook.scoring.spaces import Space
from scorehook.scoring.spaces.pmi import Smoothing
from support.spaces import tiny_space

WORDS = ["brick", "wall", "house", "paint", "cat", "dog", "the", "zzyzx"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    return tiny_space(tmp_path_factory.mktemp("space"))


@pytest.fixture(scope="module")
def shipped():
    return Space.open()


@pytest.fixture(params=["point", "pair"])
def measure(request):
    """The two paths count shared paragraphs in different ways, and must give the same values."""

    def measure(space, point, text):
        is_point = request.param == "point"
        found = (
            similarity.measure(space, [text], [Comparison(space, [point])])[0]
            if is_point
            else pair_similarities(space, [point], [text])
        )
        return {name: values[0] for name, values in found.items()}

    return measure


def test_pmi_is_equation_2(measure, space):
    assert measure(space, "brick", "wall")["ave_pmi"] == approx(2 / (4 * 3))
    assert measure(space, "brick", "brick")["ave_pmi"] == approx(3 / (4 * 4))
    assert measure(space, "brick", "cat")["ave_pmi"] == 0


def test_the_three_phrase_methods(measure, space):
    found = measure(space, "the wall of brick", "a house of zzyzx bricks or brick")
    wall_house, wall_brick, brick_house, brick_brick = 1 / 6, 2 / 12, 2 / 8, 3 / 16
    # "Bricks" is read as "brick", which then counts twice.
    assert found["ave_pmi"] == approx((wall_house + brick_house + 2 * wall_brick + 2 * brick_brick) / 6)
    assert found["prod_pmi"] == approx(log10(wall_house * brick_house * wall_brick**2 * brick_brick**2))
    assert found["w1_pmi"] == approx(wall_house)


def test_an_unsmoothed_zero_counts_in_the_product_as_the_least_possible_pmi(measure, space):
    assert measure(space, "brick", "cat")["prod_pmi"] == approx(log10(1 / 16))


def test_smoothing(measure, tmp_path):
    space = tiny_space(tmp_path, smoothing=Smoothing(0.2, 0.9))
    assert measure(space, "brick", "wall")["ave_pmi"] == approx(2.2 / (4 * 3 + 0.2 * 6) ** 0.9)
    assert measure(space, "brick", "cat")["ave_pmi"] == approx(0.2 / (4 * 1 + 0.2 * 6) ** 0.9)


def test_lsa_is_the_cosine_of_centroids(measure, tmp_path):
    # Each topic is one factor, so its words share a direction, at right angles to the other's. A length is an idf.
    space = tiny_space(tmp_path, "brick wall\nbrick wall\ncat dog\n")
    brick, cat = log(4 / 2), log(4 / 1)
    assert measure(space, "brick", "wall")["lsa"] == approx(1)
    assert measure(space, "brick", "cat")["lsa"] == approx(0, abs=0.005)
    assert measure(space, "brick", "wall cat")["lsa"] == approx(brick / sqrt(brick**2 + cat**2), abs=0.005)


@pytest.mark.parametrize(("point", "text"), [("brick", ""), ("brick", "the zzyzx"), ("zzyzx", "brick"), ("", "")])
def test_no_known_word_gives_no_number(measure, space, point, text):
    assert np.isnan(list(measure(space, point, text).values())).all()


def test_no_texts_give_empty_columns(space):
    for found in (similarity.measure(space, [], [Comparison(space, ["brick"])])[0], pair_similarities(space, [], [])):
        assert {name: len(values) for name, values in found.items()} == dict.fromkeys(MEASURES, 0)


def test_the_product_of_a_long_answer_does_not_underflow(measure, shipped):
    one = measure(shipped, "brick", "wall")["prod_pmi"]
    assert measure(shipped, "brick", "wall " * 400)["prod_pmi"] == approx(400 * one)


@settings(max_examples=30)
@given(point=TEXTS, texts=st.lists(TEXTS, max_size=8))
def test_points_and_pairs_agree(space, point, texts):
    by_point, by_pair = (
        similarity.measure(space, texts, [Comparison(space, [point])])[0],
        pair_similarities(space, [point] * len(texts), texts),
    )
    for name in MEASURES:
        np.testing.assert_allclose(by_point[name], by_pair[name], rtol=1e-6)


@pytest.mark.parametrize("limit", ["_ROWS", "_WORD_PAIRS"])
def test_a_long_table_of_pairs_is_measured_in_batches(space, monkeypatch, limit):
    monkeypatch.setattr(similarity, limit, 2)
    found = pair_similarities(space, ["brick"] * 5, ["wall", "", "house", "cat", "wall"])
    assert found["ave_pmi"] == approx([2 / 12, np.nan, 2 / 8, 0, 2 / 12], nan_ok=True)


def test_a_pair_of_essays_is_refused(space):
    with pytest.raises(InputError, match="Pair 2 has a text of over 2,000 characters"):
        pair_similarities(space, ["brick", "brick"], ["wall", "wall " * 401])


def test_points_and_pairs_agree_over_a_corpus_of_many_blocks(shipped):
    texts = ["use", "brick wall", "paperclip", "build a house for birds"]
    by_point, by_pair = (
        similarity.measure(shipped, texts, [Comparison(shipped, ["use", "brick"])])[0],
        pair_similarities(shipped, ["use brick"] * 4, texts),
    )
    for name in MEASURES:
        np.testing.assert_allclose(by_point[name], by_pair[name], rtol=1e-6)


def test_a_score_is_the_same_to_the_bit_in_any_batch(shipped):
    chance = np.random.default_rng(0)
    texts = [" ".join(map(shipped.vocabulary.spelling, chance.integers(3000, size=n % 14))) for n in range(600)]
    points = [Comparison(shipped, ["make", "build", "wall"])]
    together, alone = (
        similarity.measure(shipped, texts, points)[0],
        [similarity.measure(shipped, [text], points)[0] for text in texts],
    )
    for name in MEASURES:
        np.testing.assert_array_equal(together[name], [found[name][0] for found in alone])


def test_the_shipped_space_finds_the_usual_use_more_similar(shipped):
    found = similarity.measure(shipped, ["build a wall", "tickle a penguin"], [Comparison(shipped, ["brick"])])[0]
    assert all(usual > unusual for usual, unusual in found.values())


def test_common_words_are_the_five_that_most_answers_use():
    answers = ["build a wall", "Building walls", "wall of bricks", "door door door stop", "a stop", "art", "2 bats 2"]
    assert common_words("a Brick", answers) == ["wall", "build", "stop", "art", "bats"]
    assert common_words("a Brick", answers[::-1]) == common_words("brick", answers)


@pytest.mark.parametrize("prompt", ["paperclip", "paper clip"])
def test_a_prompt_is_no_common_word_however_it_is_spaced(prompt):
    assert common_words(prompt, ["bend the paper clip", "paperclips", "bend paper clips"]) == ["bend"]


def test_common_words_are_shipped_for_the_public_prompts():
    assert "build" in shipped_common("uses", "brick")
    assert shipped_common("uses", "A Paper Clip") == shipped_common("uses", "paperclip")
    assert len(shipped_common("consequences", "if people needed no sleep?")) == 5
    assert shipped_common("uses", "zeppelin") is None
    assert shipped_common("instances", "brick") is None
