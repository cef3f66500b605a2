import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scorehook.cli import main
from scorehook.scoring import InputError, Item, Study
from scorehook.scoring.calibration import Calibration
from scorehook.scoring.evaluation import agreement, quadratic_kappa, reliability
from scorehook.scoring.ridge import ridge_path
from scorehook.scoring.saved import write_calibration
from support.samples import USES, sample

# The worked example of Shrout & Fleiss (1979): six targets, four judges, ICC(3,4) = .91.
JUDGES = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float)


def rated(participants=40):
    """Raters with a taste of their own, on a scale of 0 to 100."""
    frame = sample(participants)
    taste = dict(zip(USES, np.random.default_rng(0).permutation(np.linspace(0, 100, len(USES))), strict=True))
    return frame.assign(rating=frame["response"].map(taste))


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_agreement_skips_missing_pairs():
    found = agreement([1, 2, 3, 4, 5, np.nan], [2, 1, 4, 3, 5, 1])
    assert found == pytest.approx((5, 0.8, 0.8, -0.2796, 0.9862), abs=1e-4)


def test_quadratic_kappa_by_hand():
    # Squared disagreement: 1/4 observed, and 20/16 over all sixteen pairings.
    assert quadratic_kappa([0, 1, 2, 2], [0, 1, 1, 2]) == pytest.approx(1 - 0.25 / 1.25)


def test_reliability_matches_shrout_and_fleiss():
    assert reliability(JUDGES) == pytest.approx(0.909, abs=1e-3)


def test_a_harsh_rater_who_saw_only_some_answers_costs_no_reliability():
    ratings = np.arange(6.0)[:, None] + [0, 0, -3]
    ratings[:3, 2] = ratings[3:, 0] = np.nan
    assert reliability(ratings) == pytest.approx(1)


def test_leave_one_out_equals_refitting():
    chance = np.random.default_rng(0)
    design, target = chance.normal(size=(12, 4)), chance.normal(size=12)
    weights, _ = ridge_path(design[1:], target[1:], np.array([2.0]))
    assert ridge_path(design, target, np.array([2.0]))[1][0, 0] == pytest.approx(design[0] @ weights[0])


def test_a_calibrated_score_is_the_same_in_any_batch():
    chance = np.random.default_rng(0)
    base, features = chance.normal(size=90), chance.normal(size=(90, 40)).astype(np.float32)
    fitted = Calibration.fit(["a"] * 90, base, features, base + np.abs(features[:, 0]))
    alone = [fitted.apply("a", base[[row]], features[[row]])[0] for row in range(90)]
    assert fitted.apply("a", base, features).tolist() == alone


def test_calibration_learns_the_raters_scale_and_leaves_the_base_columns(scorer, tmp_path):
    rated().to_csv(tmp_path / "rated.csv", index=False)
    assert "cross-validated r rises" in run("calibrate", tmp_path / "rated.csv", "-o", tmp_path / "c.json").output
    run("score", tmp_path / "rated.csv", "--calibration", tmp_path / "c.json", "-o", tmp_path / "out.csv")
    scored = pd.read_csv(tmp_path / "out.csv")
    assert (scored["originality_calibrated"] - scored["rating"]).abs().mean() < 5
    assert scored["originality"].tolist() == scorer.score(rated())["originality"].tolist()
    assert "doorstop" not in (tmp_path / "c.json").read_text()


def test_a_frames_columns_calibrate_as_lists_do(scorer):
    frame = rated().sample(frac=1, random_state=0).astype({"rating": "Float64"})
    frame.loc[5, "rating"] = pd.NA
    items, columns = [Item(prompt="brick")] * len(frame), [frame[n] for n in ("response", "rating", "participant")]
    assert scorer.calibrate(items, *columns) == scorer.calibrate(items, *map(list, columns))
    with pytest.raises(InputError, match="one length"):
        scorer.calibrate(items[1:], *columns)


def test_calibration_declines_random_ratings(scorer):
    responses = sample(40)["response"].tolist()
    ratings = np.random.default_rng(1).uniform(1, 5, len(responses)).tolist()
    with pytest.raises(InputError, match="no gain"):
        scorer.calibrate([Item(prompt="brick")] * len(responses), responses, ratings)


def test_calibration_needs_enough_ratings(scorer):
    with pytest.raises(InputError, match="needs 30 rated answers"):
        scorer.calibrate([Item(prompt="brick")] * len(USES), USES, list(range(len(USES))))


def test_a_calibrated_non_answer_gets_the_bottom_of_the_raters_scale(scorer):
    item = Item(word="abscond", reference=["to leave quickly and secretly"])
    marks = {"run away": 30, "sneak off": 30, "a fruit": 10, "to hide": 10, "to dance": 20, "leave quickly": 20}
    responses = list(marks) * 6
    calibration = scorer.calibrate([item] * 36, responses, [marks[r] for r in responses], list(map(str, range(36))))
    [rows] = scorer.score_runs(item.model_copy(update={"calibration": calibration}), [["idk", "to dance"]])
    assert [row["definition_calibrated"] for row in rows] == pytest.approx([10, 20], abs=2)
    wordless = pd.DataFrame({"reference": item.reference, "response": "idk"})
    assert scorer.score(wordless, calibration=calibration)["definition_calibrated"].tolist() == [10]


def test_evaluation_reads_raters_columns_and_decimal_commas(scorer):
    frame = sample(10)
    truth = scorer.score(frame)["originality"]
    frame = frame.assign(Rater1=truth.astype(str).str.replace(".", ","), rater_2=truth + 1, rater_name="x")
    frame.loc[0, "response"] = "idk"
    [found] = scorer.evaluate(frame)
    assert (found.by_response.n, found.unscored, found.by_participant.n, found.raters) == (29, 1, 10, 2)
    assert (found.by_response.pearson, found.by_item["brick"].spearman, found.reliability) == pytest.approx((1, 1, 1))


def test_only_raters_ratings_are_averaged(scorer):
    frame = sample(1).assign(RaterA=[1, 2, 3], rater_2=[3, -99.0, 1e-5], rater_sd=9, rater2_notes="odd", raters=2)
    [found] = scorer.evaluate(frame)
    assert (found.raters, found.ratings.tolist()) == (2, pytest.approx([2, 2, 1.500005]))
    with pytest.raises(InputError, match="one scale"):
        scorer.evaluate(sample(1).assign(rater1_originality=1, rater1_usefulness=5))


def test_evaluate_prints_a_table_and_draws_the_plot(tmp_path):
    table = rated(10).rename(columns={"response": "answer"}).to_csv(index=False)
    (tmp_path / "rated.csv").write_text(f"Pilot,May\n{table}")
    output = run("evaluate", tmp_path / "rated.csv", "--plot", tmp_path / "plot.png").output
    assert all(row in output for row in ("by participant", "word count", "brick"))
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_rating_that_is_no_number_is_named(scorer):
    with pytest.raises(InputError, match=r"row 2.*`rating` is 'high'"):
        scorer.evaluate(sample(1).assign(rating=["1", "high", "NA"]))


def test_saved_norms_reproduce_a_score(tmp_path):
    sample(30).to_csv(tmp_path / "all.csv", index=False)
    sample(1).to_csv(tmp_path / "one.csv", index=False)
    run("norms", tmp_path / "all.csv", "-o", tmp_path / "norms.json")
    one = run("score", tmp_path / "one.csv", "--norms", tmp_path / "norms.json").stdout
    assert "sample of 30 participants" in one
    assert run("score", tmp_path / "all.csv").stdout.startswith(one)


def test_the_library_reads_missing_ratings_as_the_command_does(scorer):
    frame = rated()
    items, responses, ratings = [Item(prompt="brick")] * len(frame), frame["response"], list(frame["rating"])
    clean, coded = (
        scorer.calibrate(items, responses, [*missing, *ratings[2:]], frame["participant"])
        for missing in ([None] * 2, ["NA", -99])
    )
    assert clean == coded


def test_a_studys_item_keeps_only_its_own_part_of_a_calibration(scorer, tmp_path):
    frame = rated()
    items = [Item(prompt=("brick", "box")[row % 2]) for row in range(len(frame))]
    write_calibration(
        scorer.calibrate(items, frame["response"], frame["rating"], frame["participant"]), tmp_path / "raters.json"
    )
    (tmp_path / "study.toml").write_text('[items.brick]\nprompt = "brick"\ncalibration = "raters.json"')
    assert list(Study.from_file(tmp_path / "study.toml").items["brick"].calibration.questions) == [items[0].question]
