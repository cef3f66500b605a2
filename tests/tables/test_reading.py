import io
import json
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter
from scorehook.scoring import Study
from scorehook.scoring.errors import InputError
from scorehook.scoring.tables import read_submissions, read_table, sources, tidy_columns
from support.exports import delimited, ideas, study_of, workbook, zipped

ROWS = [
    ["participant", "prompt", "response"],
    ["007", "brick", "NA"],
    ["1e3", "brick", 'café’s "door", step; mat\nor rug'],
    ["None", "cup", ""],
    ["None", "cup", " n/a "],
]


def cells(data, **options):
    frame = read_table(data, **options)
    return [list(frame.columns), *frame.to_numpy().tolist()]


@pytest.mark.parametrize(
    "data",
    [
        *[pytest.param(delimited(ROWS, separator), id=separator) for separator in ",;\t|"],
        *[pytest.param(delimited(ROWS, encoding=name), id=name) for name in ("utf-8-sig", "utf-16", "cp1252")],
        pytest.param(b"sep=;\r\n" + delimited(ROWS, ";"), id="sep="),
        pytest.param(delimited([["Pilot, by response"], ["Saved", "May"], [], *ROWS]), id="title"),
        pytest.param(delimited([ROWS[0], [], *ROWS[1:3], ["", " ", ""], *ROWS[3:], []]), id="empty rows"),
        pytest.param(delimited([["", *row, "", ""] for row in ROWS]), id="empty columns"),
        pytest.param(delimited(ROWS[:2] + ROWS[:1] + ROWS[2:]), id="joined"),
        pytest.param(workbook(notes=[["Each response is below"]], data=[["Pilot"], [], *ROWS]), id="XLSX"),
        pytest.param(zipped({"data/a.csv": delimited(ROWS)}), id="zip"),
        pytest.param(json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]).encode(), id="JSON"),
    ],
)
def test_a_table_reads_as_typed_however_it_was_saved(data):
    assert cells(data) == ROWS


def test_a_workbooks_numbers_read_as_they_show():
    assert cells(workbook(a=[ROWS[0], [7, "cup", 2.5]]))[1] == ["7", "cup", "2.5"]


def test_merged_cells_count_in_each_row_and_a_lost_answer_is_refused():
    def sheet_with(last):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([ROWS[0], ["", "cup", "hat"], ["", "cup", "vase"], ["", "cup"]], 2):
                sheet.write_row(number, 1, row)
            sheet.merge_range("B4:B5", "007")
            sheet.write_formula("D6", "=-pot", None, last)
        return file.getvalue()

    assert cells(sheet_with("pot"))[1:] == [["007", "cup", "hat"], ["007", "cup", "vase"], ["", "cup", "pot"]]
    with pytest.raises(InputError, match="row 3 under the header is #NAME"):
        read_table(sheet_with("#NAME?"))


def test_a_repeated_header_of_two_columns_is_no_row():
    assert cells(b"prompt,response\ncup,hat\n" * 2)[1:] == [["cup", "hat"]] * 2


def test_a_space_after_each_comma():
    data = b'participant, prompt, response\n1, brick, "hat, cap"\n'
    assert cells(data) == [ROWS[0], ["1", "brick", "hat, cap"]]


def test_unnamed_and_repeated_columns_are_kept():
    assert cells(b",prompt,response,x,x\n1,cup,hat,a,b")[0] == ["column_1", "prompt", "response", "x", "x_5"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"prompt,response\ncup,hat\ncup,hat, or cap\n", "line 3 has 3 cells and the header 2"),
        (b'prompt,response\ncup,"hat\ncup,vase\n', "line 2 has a quotation mark"),
        (b'prompt,response\ncup,"hat\ncup,"vase"\n', "line 2 has a quotation mark"),
        (b"prompt,response,Response\ncup,hat,cap", "2 columns are called `Response`"),
        (b"prompt;response\ncup;#NOM?", "row 1 under the header is #NOM"),
        (workbook(pre=ROWS, post=ROWS), "sheets pre, post"),
        (zipped({"a.csv": "", "b.csv": ""}), "several files"),
        (zipped({"a.pdf": ""}), "no data file"),
        (zipped({"a.csv": delimited(ROWS)})[:60], "damaged"),
        (zipped({"a.csv": "a"}, zipfile.ZIP_BZIP2), "unusual method"),
        (b"," * 50_000 + b"a", "more than 50,000 columns"),
        (b"\n" * 5_000_001, "more than 5,000,000 rows"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_damaged_gets_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


def test_an_archive_may_not_unpack_past_the_limit(monkeypatch):
    monkeypatch.setattr(sources, "UNPACKED_BYTES", 2**20)
    for name in ("a.csv", "[Content_Types].xml"):
        with pytest.raises(InputError, match="unpacks to more than 1 MB"):
            read_table(zipped({name: b"0" * (2**20 + 1)}))


def test_a_cell_in_a_sheets_far_corner_is_refused_before_memory_is_set_aside():
    rows = [*ROWS, *[[]] * 1_000_000, [None] * 16_000 + ["x"]]
    with pytest.raises(InputError, match="more than 20,000,000 cells"):
        read_table(workbook(a=rows))


def test_a_wide_header_over_many_short_rows_is_refused():
    with pytest.raises(InputError, match="cells"):
        read_table(b"prompt,response" + b",x" * 20_000 + b"\ncup" * 100_000)


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        (["id", "item", "response"], {"participant": "id", "prompt": "item"}),
        (["ID", "Participant ID", "Item", "Prompt", "response"], {"participant": "Participant ID", "prompt": "Prompt"}),
        (["prompt", "question", "response", "type"], {"prompt": "prompt", "task": "type"}),
        (["prompt", "response", "type"], {"prompt": "prompt"}),
        (["word", "reference", "answer", "response"], {"word": "word", "reference": "reference"}),
    ],
)
def test_columns_have_the_names_that_people_already_use(columns, roles):
    assert tidy_columns(columns) == roles | {"response": "response"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["prompt", "text"], "no `response` column.* Its columns: prompt, text"),
        (["word", "response"], "no `reference`"),
        (["ResponseId", "Q1"], "--study"),
        (["trial_type", "response"], "--study"),
    ],
)
def test_a_missing_column_is_named(columns, message):
    with pytest.raises(InputError, match=message):
        tidy_columns(columns)


def test_a_tidy_table_with_a_study_is_never_split_and_keeps_what_describes_a_participant():
    study = study_of(brick=[], cup="Q2")
    rows = [
        ["id", "phase", "item", "trial", "response", "group", "email", "rating"],
        ["007", "pre", "Brick", "2", "hat; cap", "a", "a@example.org", "1"],
        ["007", "Pre", "brick", "1", "step", "a", "a@example.org", "2"],
        ["007", "post", "Q2", "1", "", "b", "a@example.org", "3"],
    ]
    found = read_submissions(delimited(rows), study)
    assert ideas(study, found) == {"007 pre": {"brick": ["step", "hat; cap"]}, "007 post": {"cup": [""]}}
    assert [submission.meta for submission in found] == [{"group": "a"}, {"group": "b"}]


def test_rows_that_name_no_item_are_counted_aloud():
    notes = []
    read_submissions(b"id,item,response\n1,brick,hat\n1,brik,step", study_of(brick=[]), note=notes.append)
    assert notes == ["Rows that name no item of the study are not scored: brik (1)."]


def test_reading_submissions_needs_no_pandas():
    code = "import sys, scorehook.scoring.tables; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_item_without_trial_numbers_leaves_the_others_in_order():
    study = study_of(brick=[], cup=[])
    rows = [
        ["id", "item", "trial", "response"],
        ["1", "cup", "2", "hat"],
        ["1", "brick", "", "step"],
        ["1", "cup", "1", "vase"],
    ]
    assert ideas(study, read_submissions(delimited(rows), study)) == {"1": {"brick": ["step"], "cup": ["vase", "hat"]}}


def test_a_row_for_another_task_is_not_scored_as_the_studys():
    rows = [["id", "task", "prompt", "response"], ["1", "AUT", "brick", "step"], ["1", "instances", "brick", "lego"]]
    with pytest.raises(InputError, match="the task `instances`, but in the study it is `uses`"):
        read_submissions(delimited(rows), study_of(brick=[]))


def test_a_users_own_column_is_kept_though_a_score_has_its_name():
    rows = [["id", "item", "response", "status", "excluded"], ["1", "brick", "step", "student", "no"]]
    assert read_submissions(delimited(rows), study_of(brick=[]))[0].meta == {"status": "student", "excluded": "no"}


def test_na_in_a_wide_table_from_r_is_no_answer():
    study, rows = study_of(brick=[], cup=[]), [["", "participant", "brick", "cup"], ["1", "p1", "step", "NA"]]
    assert ideas(study, read_submissions(delimited(rows), study)) == {"p1": {"brick": ["step"]}}


def test_a_wide_table_may_have_a_row_for_each_occasion():
    study = Study.parse({"items": {"brick": {"prompt": "brick"}}, "fields": {"occasion": "phase"}})
    found = read_submissions(
        delimited([["participant", "phase", "brick"], ["p1", "pre", "a"], ["p1", "post", "b"]]), study
    )
    assert [(submission.participant, submission.occasion) for submission in found] == [("p1", "pre"), ("p1", "post")]
