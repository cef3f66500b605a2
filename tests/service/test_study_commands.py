import csv
import io
import json

import pytest
from click.testing import CliRunner
from scorehook.cli import main
from scorehook.worker.crew import drain

STUDY = """
[items.abscond]
word = "abscond"
reference = "to leave quickly and secretly"
"""


@pytest.fixture
def run(service, env):
    def run(*arguments, code=0):
        result = CliRunner().invoke(main, ["study", *map(str, arguments)], env=env)
        assert result.exit_code == code, result.output
        return result.output if code else result.stdout

    return run


def test_a_study_from_its_file_to_its_erasure(run, service, tmp_path):
    def exported(*options):
        return list(csv.DictReader(io.StringIO(run("export", "words", *options))))

    (tmp_path / "study.toml").write_text(STUDY)
    (tmp_path / "answers.csv").write_text("participant,item,response\np1,abscond,run away\np2,abscond,an apple\n")
    keys = json.loads(run("put", "words", tmp_path / "study.toml"))
    assert run("list") == "words\n"
    assert json.loads(run("import", "words", tmp_path / "answers.csv"))["answers"] == 2
    assert json.loads(run("show", "words"))["waiting"] == {"rescore": 1}
    drain(service)
    first = exported()

    assert "running 0/2" in run("reference", "words", "abscond", "a fruit", "--trial")
    assert "cancelled" in run("cancel", "words", 2)
    assert "running" in run("resume", "words", 2)
    drain(service)
    assert json.loads(run("compare", "words", "abscond", 1, 2))["n"] == 2
    assert "Revision 3" in run("reference", "words", "abscond", "a fruit")
    drain(service)
    assert "done, current" in run("watch", "words")
    assert exported()[0]["definition"] == exported("--revision", 2)[0]["definition"] != first[0]["definition"]
    run("restore", "words", 1)
    assert [row["definition"] for row in exported()] == [row["definition"] for row in first]
    assert len(run("revisions", "words").splitlines()) == 4

    run("exclude", "words", "p1", "a bot")
    run("erase-participant", "words", "p2", "--yes")
    assert exported() == []
    run("include", "words", "p1")
    run("export", "words", "--wide", "-o", tmp_path / "wide.json")
    assert [row["participant"] for row in json.loads((tmp_path / "wide.json").read_text())] == ["p1"]
    assert json.loads(run("rotate", "words", "submit_key"))["submit_key"] != keys["submit_key"]
    assert "only: abscond" in run("freeze-norms", "words", "brick", code=1)
    run("erase", "words", "--yes")
    assert "no study `words`" in run("show", "words", code=1)


@pytest.mark.parametrize("command", [["study", "show"], ["qualtrics", "fields"]])
def test_a_command_in_the_wrong_folder_says_so_and_makes_no_store(command, tmp_path):
    result = CliRunner().invoke(main, [*command, "pilot"], env={"SCOREHOOK_DATA": str(tmp_path / "none")})
    assert ("there is no store" in result.output, list(tmp_path.iterdir())) == (True, [])


def test_put_says_when_it_brings_an_old_reference_back(run, env, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    run("put", "words", tmp_path / "study.toml")
    run("reference", "words", "abscond", "to run away")
    told = CliRunner().invoke(main, ["study", "put", "words", str(tmp_path / "study.toml")], env=env).stderr
    assert "Revision 3" in told and "scorehook study restore words 2" in told
