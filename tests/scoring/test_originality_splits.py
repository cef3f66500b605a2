import pandas as pd
from scorehook.scoring.training.originality.examples import written
from scorehook.scoring.training.originality.ratings import SHIPPED, UNSEEN, VALIDATION, rated, visible


def test_no_round_sees_a_test_answer_or_a_later_rounds_prompt(tmp_path):
    (tmp_path / "originality").mkdir()
    uses = [
        ("uses", prompt, f"{prompt} {split}", 2, split, side)
        for prompt, side in (("brick", "train"), ("fork", "train"), ("spoon", "test"))
        for split in ("train", "val", "test")
    ]
    columns = ["task", "prompt", "response", "rating", "split", "split_by_prompt"]
    pd.DataFrame(uses, columns=columns).to_csv(tmp_path / "originality" / "uses.csv", index=False)
    prompts = (
        "When I got on the school bus",
        "When the kids were in the library",
        "When the kids were in the library they found",
    )
    other = [("completion", prompt, f"answer {number}", 3) for prompt in prompts for number in range(60)]
    pd.DataFrame(other, columns=columns[:4]).to_csv(tmp_path / "originality" / "other_tasks.csv", index=False)

    rows = rated(tmp_path)
    assert set(visible(rows, VALIDATION)["prompt"]) == {"brick", prompts[0]}
    assert set(visible(rows, UNSEEN)["prompt"]) == {"brick", "fork", prompts[0]}
    shipped, held_out = visible(rows, SHIPPED), rows[rows["split"] == "test"]
    assert set(shipped["prompt"]) == set(rows["prompt"])
    assert set(held_out["task"]) == {"uses", "completion"}
    assert set(shipped["response"]).isdisjoint(held_out["response"])


def test_no_example_is_written_for_a_rated_prompt(scorer):
    """The figures on new prompts would otherwise be of prompts that the model has met."""
    examples, model = written(), scorer.instruments.originality()
    prompts = examples[["task", "prompt"]].drop_duplicates().to_numpy()
    assert len(prompts) > 1000
    assert [prompt for task, prompt in prompts if model.knows(task, prompt)] == []
