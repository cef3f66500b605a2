"""Each rule of the definition score, on words that are in none of the model's training ratings."""

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scorehook.cli import main
from scorehook.scoring import Scorer
from scorehook.scoring.definitions import senses
from scorehook.scoring.evaluation import agreement
from scorehook.scoring.study import Item
from scorehook.scoring.training.definitions.data import model_labelled, table_2
from support.spaces import tiny_space

REFERENCES = {
    "benign": "not harmful; gentle and kind",
    "feasible": "possible to do",
    "ameliorate": "to improve something",
    "frugal": "thrifty; careful not to waste money",
    "divulge": "to make secret information known",
    "perish": "to die",
    "evade": "to escape from someone who is chasing you",
    "collide": "to hit something hard while moving",
    "glacier": "a large mass of ice that moves slowly down a mountain",
    "vile": "extremely unpleasant; morally bad",
    "inaudible": "impossible to hear",
    "saunter": "perambulate; stroll; to walk slowly and in a relaxed way",
    "valiant": "brave and determined",
    "colossal": "extremely large",
    "drowsy": "sleepy",
    "spill the beans": "to reveal a secret",
    "crane": "a tall machine for lifting heavy things",
    "zorp": "to throw something away",
}


@pytest.fixture
def score(scorer):
    def row(word, answer, references=None):
        return scorer.score_runs(Item(word=word, reference=references or REFERENCES[word]), [[answer]])[0][0]

    return row


def parts(text):
    return set(text.split("; ")) if text else set()


def test_these_words_are_outside_the_training_ratings():
    assert not {rated.word for rated in model_labelled()} & {*REFERENCES, "abscond"}


@pytest.mark.xfail(strict=True, reason='The target is missed: Spearman is .79, and "to steal or take" gets 2, not 0')
def test_the_papers_answers_to_abscond_rank_and_are_labelled_as_its_coders_had_them(score):
    rows = [score(rated.word, rated.response, rated.reference) for rated in table_2()]
    human = [rated.rating for rated in table_2()]
    assert agreement([row["definition"] for row in rows], human).spearman >= 0.85
    assert all(abs(row["definition_label"] - label) <= 1 for row, label in zip(rows, human, strict=True))


@pytest.mark.parametrize("word", REFERENCES)
def test_the_reference_gets_full_marks_and_a_stray_answer_none(score, word):
    assert score(word, REFERENCES[word])["definition"] == 3
    assert score(word, "a yellow kitchen curtain")["definition_label"] == 0


@pytest.mark.parametrize(
    ("word", "answer"),
    [
        ("ameliorate", "make it better"),
        ("colossal", "huge"),
        ("colossal", "gargantuan"),
        ("valiant", "courageous"),
        ("drowsy", "somnolent"),
        ("zorp", "discard"),
        ("glacier", "a huge, slowly moving river of ice"),
        ("vile", "nasty, horrible, disgusting, awful"),
    ],
)
def test_a_synonym_or_a_paraphrase_gets_full_marks(score, word, answer):
    assert score(word, answer)["definition_label"] == 3


def test_more_of_the_meaning_earns_more(score):
    rows = [score("saunter", answer) for answer in ("to cook", "to move", "to walk", "to walk slowly and casually")]
    assert [row["definition"] for row in rows] == sorted(row["definition"] for row in rows)
    assert [row["definition_label"] for row in (rows[0], rows[-1])] == [0, 3]


@pytest.mark.parametrize(
    ("word", "right", "wrong"),
    [
        ("benign", "not harmful", "harmful"),
        ("benign", "not dangerous", "dangerous"),
        ("benign", "harmless", "not harmless"),
        ("feasible", "you can do it", "you can't do it"),
        ("inaudible", "you can't hear it", "you can hear it"),
        ("ameliorate", "make better", "make worse"),
        ("frugal", "doesn't waste money", "wastes money"),
        ("valiant", "not afraid", "not brave"),
        ("colossal", "very big", "very small"),
        pytest.param(
            "divulge",
            "tell a secret",
            "keep a secret",
            marks=pytest.mark.xfail(strict=True, reason="A known miss: no negator and no antonym that WordNet lists"),
        ),
    ],
)
def test_negations_and_opposites_score_low_and_a_right_negation_high(score, word, right, wrong):
    assert score(word, right)["definition_label"] >= 2
    assert score(word, wrong)["definition_label"] <= 1


@pytest.mark.parametrize(
    ("word", "named", "bare"),
    [
        ("frugal", "frugal means good with money", "good with money"),
        ("frugal", "good with money, frugality", "good with money"),
        ("collide", "cars crash, collided", "cars crash"),
        ("glacier", "green glaciers", "green"),
        ("spill the beans", "to tell, spilled the beans", "to tell"),
    ],
)
def test_the_word_earns_nothing_and_the_rest_still_counts(score, word, named, bare):
    assert score(word, named) | {"response": None} == score(word, bare) | {"response": None}


def test_the_word_in_the_reference_changes_no_score(score):
    assert (
        score("perish", "stop living", "perish; to die")["definition"] == score("perish", "stop living")["definition"]
    )


def test_a_word_that_is_its_own_reference_is_compared_with_answers(score):
    assert score("colossal", "very big", "colossal")["definition_label"] >= 2


@pytest.mark.parametrize(
    ("answer", "flag"),
    [("", "blank"), ("I don't know", "dont_know"), ("asdfjkl qwrtp", "gibberish"), ("Frugal.", "echo")],
)
def test_a_non_answer_scores_nothing_and_has_its_flag(score, answer, flag):
    row = score("frugal", answer)
    assert (row["flag"], row["definition"], row["definition_label"]) == (flag, 0, 0)


def test_a_circular_answer_scores_nothing(score):
    assert score("frugal", "frugality")["definition"] == 0
    assert score("frugal", "a person who is very frugal")["definition_label"] == 0


def test_dont_know_inside_an_answer_is_no_flag(score):
    row = score("stranger", "someone you don't know", "a person whom you have never met")
    assert row["flag"] is None
    assert row["definition_label"] >= 2


def test_another_language_is_flagged_and_not_scored(score):
    row = score("frugal", "una persona que no gasta mucho dinero")
    assert (row["flag"], row["definition"], row["definition_label"]) == ("not_english", None, None)


def test_typos_are_forgiven(score):
    assert score("colossal", "extremly enormus")["definition"] == score("colossal", "extremely enormous")["definition"]


@pytest.mark.parametrize(
    ("word", "answer"),
    [("benign", "be nine"), ("perish", "a parish"), ("collide", "coal lied"), ("feasible", "fees and bills")],
)
def test_a_sound_alike_scores_nothing(score, word, answer):
    assert score(word, answer)["definition_label"] == 0


@pytest.mark.parametrize(
    ("word", "right", "wrong"),
    [
        ("evade", "get away from", "get away with"),
        ("perish", "kicked the bucket", "kicked the ball"),
        ("perish", "pass away", "pass by"),
        ("divulge", "spill the beans", "spill the milk"),
        ("spill the beans", "let the cat out of the bag", "drop food on the floor"),
    ],
)
def test_idioms_and_phrasal_verbs_are_units(score, word, right, wrong):
    good, bad = score(word, right), score(word, wrong)
    assert good["definition_label"] == 3
    assert good["definition"] - bad["definition"] > 1


@pytest.mark.parametrize("heap", ["ice mountain mass slowly large moves", "ice, mountain, mass, slowly, large"])
def test_a_heap_of_keywords_does_not_get_full_marks(score, heap):
    assert score("glacier", heap)["definition_label"] < 3


def test_a_heap_of_guesses_earns_little(score):
    assert score("glacier", "dog ice car happy money run")["definition_label"] <= 1


def test_an_answer_is_judged_by_the_reference_that_suits_it(score):
    both = [REFERENCES["crane"], "a large bird with long legs and a long neck"]
    assert score("crane", "a long-legged wading bird")["definition_label"] <= 1
    assert score("crane", "a long-legged wading bird", both)["definition_label"] >= 2
    for answer, reference in (("it lifts heavy loads", both[0]), ("a long-legged wading bird", both[1])):
        assert score("crane", answer, both) | {"scorer": None} == score("crane", answer, reference) | {"scorer": None}


def test_covered_and_missed_divide_the_reference(score):
    row = score("glacier", "big piece of ice")
    assert parts(row["covered"]) >= {"large", "ice"}
    assert parts(row["missed"]) >= {"moves", "slowly"}
    assert not parts(row["covered"]) & parts(row["missed"])


def test_a_negated_part_is_not_covered_by_its_opposite(score):
    assert "not harmful" in parts(score("benign", "harmless")["covered"])
    assert "not harmful" in parts(score("benign", "harmful")["missed"])


@pytest.mark.parametrize(
    ("word", "answer", "tone"),
    [
        ("vile", "when you are sad", "caught"),
        ("vile", "something nice", "missed"),
        ("vile", "a small bottle", "missed"),
        ("valiant", "a good thing", "caught"),
        ("valiant", "not good", "missed"),
        ("glacier", "ice", None),
    ],
)
def test_tone_is_caught_or_missed_where_the_word_has_one(score, word, answer, tone):
    assert score(word, answer)["tone"] == tone


def test_repeated_answers_keep_their_order_as_trials(scorer):
    item = Item(word="glacier", reference=REFERENCES["glacier"])
    [rows] = scorer.score_runs(item, [["no idea", "something cold", "slowly moving ice", "no idea"]])
    assert [row["trial"] for row in rows] == [1, 2, 3, 4]
    assert rows[3]["definition"] == rows[0]["definition"] < rows[1]["definition"] < rows[2]["definition"]


def test_a_score_is_the_same_in_any_batch_order_or_thread(scorer, score):
    answers = [rated.response for rated in model_labelled()[:300]]
    item = Item(word="saunter", reference=REFERENCES["saunter"])
    together = Scorer(threads=2).score_runs(item, [[answer] for answer in reversed(answers)])[::-1]
    assert [row for [row] in together[::7]] == [score("saunter", answer) for answer in answers[::7]]


phrases = st.lists(st.sampled_from([*" ".join(REFERENCES.values()).split(), "up", ",", "n't", "é", "🙂", "3", "?"]))
texts = st.one_of(phrases.map(" ".join), st.text(max_size=30)).filter(lambda text: text.strip().isprintable())


@settings(max_examples=60)
@given(word=texts.filter(str.strip), reference=texts.filter(str.strip), answer=texts)
def test_any_text_gets_a_score_on_the_scale_and_its_label(scorer, word, reference, answer):
    [[row]] = scorer.score_runs(Item(word=word, reference=reference), [[answer]], [{0: None}])
    assert 0 <= row["definition"] <= 3
    assert row["definition_label"] == int(row["definition"] + 0.5)


def test_senses_are_references_that_tell_answers_apart(score):
    [bird] = [sense for sense in senses("crane") if "bird" in sense]
    [machine] = [sense for sense in senses("crane") if "heavy objects" in sense]
    assert score("crane", "a wading bird", bird)["definition_label"] >= 2
    assert score("crane", "a wading bird", machine)["definition_label"] == 0


@pytest.mark.parametrize("typed", ["Absconded", "to abscond", " abscond "])
def test_senses_finds_a_word_as_it_is_typed_and_leaves_it_out(typed):
    assert senses(typed) == senses("abscond")
    assert "absquatulate" in senses(typed)[0]
    assert "abscond" not in senses(typed)[0]


def test_the_senses_command_lists_a_phrase_or_says_that_there_is_none():
    assert CliRunner().invoke(main, ["senses", "kick", "the", "bucket"]).output.startswith("die; ")
    unknown = CliRunner().invoke(main, ["senses", "zorp"])
    assert unknown.exit_code == 1
    assert "no entry for 'zorp'" in unknown.output


def test_a_studys_own_space_moves_the_papers_measures_and_not_the_score(score, tmp_path):
    tiny_space(tmp_path / "space")
    item = Item(word="glacier", reference=REFERENCES["glacier"])
    [[own]] = Scorer(tmp_path / "space", threads=1).score_runs(item, [["big piece of ice"]])
    shipped = score("glacier", "big piece of ice")
    assert own["definition"] == shipped["definition"]
    assert own["lsa"] is None
    assert shipped["lsa"] > 0
