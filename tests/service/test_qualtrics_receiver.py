# ruff: noqa: F811
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scorehook.scoring.platforms.qsf import qsf
from scorehook.worker import schema
from scorehook.worker.qualtrics import subscriptions
from support.qualtrics_study import ANSWERS, ITEMS, SHARED_KEY, linked, qualtrics  # noqa: F401
from support.qualtrics_survey import PERSONAL, SURVEY_ID, signed
from support.waiting import until

ID = "R_0123456789abcde"


@pytest.fixture
def setup():
    return "embedded"


def responses(linked, item="brick"):
    return [row["response"] for row in linked.export() if row["item"] == item]


def settled(linked):
    until(lambda: linked.survey.writes and not linked.backlog)


def test_a_subscription_takes_a_response_from_the_survey_to_its_embedded_data(linked, live):
    subscriptions.subscribe(linked.service, linked.stored, live)
    id = linked.survey.take(ANSWERS, PROLIFIC_PID="p1", condition="a")
    settled(linked)
    linked.assert_written(id)
    result, values = linked.result(id), linked.survey.values(id)
    assert (result["participant"], result["meta"]) == ("p1", {"condition": "a"})
    assert (values["brick_fluency"], values["clip_fluency"]) == ("3", "2")
    assert (values["placid_definition_label"], values["placid_flag"]) == ("0", "blank")
    assert linked.survey.moved_dates == 0


def test_a_workflow_that_also_fires_on_the_write_back_starts_no_loop(linked, live):
    linked.survey.workflow = (f"{live}{linked.path}/qualtrics", linked.keys["submit_key"])
    id = linked.survey.take(ANSWERS)
    settled(linked)
    linked.assert_written(id)
    assert (linked.qualtrics.calls["response"], linked.qualtrics.calls["update"]) == (2, 1)


def test_no_loop_starts_when_the_study_exports_a_written_score(linked, live):
    linked.put(fields={"meta": ["brick_fluency", "scorehook_revision"]})
    linked.survey.workflow = (f"{live}{linked.path}/qualtrics", linked.keys["submit_key"])
    linked.survey.take(ANSWERS)
    settled(linked)
    assert linked.qualtrics.calls["update"] <= 2


@pytest.mark.parametrize("feedback", [True, False])
def test_the_written_qsf_runs_as_it_stands_and_each_answer_counts_once(linked, live, feedback):
    linked.put(feedback=feedback)
    survey = qsf("pilot", linked.stored.definition, f"{live}{linked.path}/qualtrics", linked.keys["submit_key"])
    linked.survey.load(survey)
    box = {question["DataExportTag"]: f"{qid}_TEXT" for qid, question in linked.survey.definition["Questions"].items()}
    answers = {box["brick"]: 'a "doorstop"\nbuild a house', box["clip"]: "earring", box["frugal"]: "thrifty"}
    id = linked.survey.take(answers, finish=False, PROLIFIC_PID="p1")
    assert [reply.status_code for reply in linked.survey.replies] == [200 if feedback else 202] * 4
    if feedback:
        flat = [reply.json() for reply in linked.survey.replies]
        assert (flat[0]["brick_fluency"], flat[1]["clip_fluency"], flat[3]["placid_definition_label"]) == (2, 1, 0)
    assert not linked.qualtrics.calls["update"]

    linked.survey.record(id, answers | {"PROLIFIC_PID": "p1"}, list(box.values()))
    linked.notify(id)
    settled(linked)
    linked.assert_written(id)
    assert set(linked.survey.writes[-1][1]) <= set(linked.survey.declared)
    assert [(row["participant"], row["responses"]) for row in linked.export(level="participant")] == [
        ("p1", count) for count in "2110"
    ]


def test_the_published_signature_is_accepted(linked):
    linked.put(qualtrics=linked.settings(survey_id="SV_a"))
    signature = (
        "03d419d3d0c6b1a2e9427a66acda643e401b0cb16117bd7ce51ae40b217d46b2"
        "82fc4f3120ef77efbbc091d8e90483b2f9f8b7e3fa2605a66618de3ec13cf321"
    )
    form = {"Topic": "any", "MSG": '{"Status":"Complete","SurveyID":"SV_a","ResponseID":"R_b"}', "HMAC": signature}
    assert linked.post(data=form, headers={})["id"] == "R_b"
    # Only MSG is signed.
    assert linked.post(data=form | {"ResponseID": "R_c", "brick": "doorstop"}, headers={})["id"] == "R_b"
    assert linked.backlog == {"qualtrics_fetch": 1}


@pytest.mark.parametrize(
    "form",
    [
        signed("another-key", ResponseID=ID),
        signed(SHARED_KEY, ResponseID=ID) | {"MSG": json.dumps({"ResponseID": "R_other"})},
        signed(SHARED_KEY, ResponseID=ID) | {"HMAC": "é"},
        signed("", ResponseID=ID),
        {"Status": "Complete", "SurveyID": SURVEY_ID, "ResponseID": ID},
    ],
)
@pytest.mark.parametrize("shared_key", [SHARED_KEY, None])
def test_a_notice_without_the_right_signature_is_refused(linked, form, shared_key):
    linked.put(qualtrics=linked.settings(shared_key=shared_key))
    linked.post(401, data=form, headers={})
    assert not linked.backlog


def test_the_address_answers_qualtrics_own_check(linked):
    assert linked.call("GET", "/qualtrics", headers={}) == {"status": "ready"}


@pytest.mark.parametrize("id", ["../whoami", "R_a/../../whoami", "R_a?x=1", "R_a#", "R_a%2F..", "R_", "..", "SV_a", 7])
def test_an_id_that_is_not_a_responses_never_reaches_the_api(linked, id):
    linked.post(422, json={"ResponseID": id})
    linked.notify(id, 422)
    linked.post(json={"ResponseID": id, "brick": "doorstop"})
    linked.drain()
    assert linked.qualtrics.paths == []


def test_the_submit_key_cannot_have_scores_written_to_a_response_of_its_choosing(linked):
    id = linked.survey.take(ANSWERS)
    linked.send(id, {"brick": "doorstop"})
    linked.drain()
    assert linked.qualtrics.paths == []


def test_ids_of_another_survey_are_refused_in_words(linked):
    assert "survey_id" in linked.post(422, json={"ResponseID": ID, "SurveyID": "SV_copy"})["error"]
    linked.post(json={"ResponseID": ID, "SurveyID": "SV_copy", "brick": "doorstop"})
    linked.drain()
    assert (responses(linked), linked.qualtrics.paths) == (["doorstop"], [])


def test_the_submit_key_reads_only_what_it_has_just_sent(linked, crew):
    linked.put(feedback=True)
    id = linked.survey.take(ANSWERS, PROLIFIC_PID="p-secret")
    linked.notify(id)
    settled(linked)
    assert linked.post(query="?wait=5", json={"ResponseID": id}).keys() == {"id", "study", "status"}
    assert linked.post(200, json={"ResponseID": id, "brick": ""})["scores"] == {}
    reply = linked.post(200, json={"ResponseID": id, "frugal": ANSWERS["1_QID3_TEXT"]})
    assert reply["frugal_definition"] == linked.result(id)["scores"]["frugal"]["definition"]
    assert not any(word in json.dumps(reply) for word in ("brick", "clip", "p-secret", "careful", "covered", "missed"))


def test_without_feedback_a_piped_call_gets_no_scores(linked, crew):
    assert "scores" not in linked.post(query="?wait=5", json={"ResponseID": ID, "brick": "doorstop"})


PIPED = {"ResponseID": ID, "brick": 'a "door" stop\nsmash C:\\ & more'}
BY_HAND = '{ "ResponseID": "' + ID + '",\n "brick": "' + PIPED["brick"] + '" }'


@pytest.mark.parametrize(
    "call",
    [
        {"json": PIPED},
        {"data": PIPED},
        {"data": PIPED, "content_type": "multipart/form-data"},
        {"query_string": PIPED},
        {"query_string": PIPED, "method": "GET"},
        {"query_string": {"ResponseID": ID}, "json": {"answers": {"brick": PIPED["brick"]}}},
        {"data": json.dumps(PIPED), "content_type": "application/x-www-form-urlencoded"},
        {"json": PIPED | {"brick": "a &quot;door&quot; stop<br>smash C:\\ &amp; more"}},
        {"data": BY_HAND, "content_type": "application/json"},
    ],
)
def test_piped_answers_are_read_alike_however_they_are_sent(linked, call):
    linked.call(path="/qualtrics", expect=202, headers=linked.submit, **{"method": "POST"} | call)
    linked.drain()
    assert responses(linked) == PIPED["brick"].split("\n")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"json": {"brick": "doorstop"}}, "ResponseID"),
        ({"json": {"ResponseID": "${e://Field/ResponseID}"}}, "ResponseID"),
        ({"json": {"ResponseID": ID, "brick": ["a", "b"]}}, "brick_1"),
        ({"query_string": f"ResponseID={ID}&brick=a&brick=b"}, "twice"),
        ({"data": '{"ResponseID": , }'}, "JSON"),
    ],
)
def test_a_call_that_cannot_be_read_is_told_why(linked, call, cause):
    assert cause in linked.post(422, **call)["error"]


def test_a_question_not_yet_reached_is_not_scored_as_blank(linked):
    linked.post(json={"ResponseID": ID, "brick": "doorstop", "frugal": ""})
    linked.drain()
    assert list(linked.result(ID)["scores"]) == ["brick"]
    linked.post(json={"ResponseID": ID, "brick": "doorstop", "frugal": "thrifty"})
    linked.drain()
    assert responses(linked, "frugal") == ["thrifty"]


def test_the_recorded_answer_replaces_a_piped_one_that_was_changed(linked):
    id = linked.survey.take(ANSWERS, finish=False)
    linked.post(json={"ResponseID": id, "brick": "paperweight", "frugal": "a fruit", "QID2_1": "earring"})
    linked.drain()
    linked.survey.record(id, ANSWERS, list(ANSWERS))
    linked.skip_waits()
    assert responses(linked) == ANSWERS["QID1_TEXT"].split("\n")
    assert responses(linked, "clip") == ["pick a lock, quietly", "earring"]
    assert responses(linked, "frugal") == ["does not waste money"]
    linked.assert_written(id)


def test_a_piped_response_is_written_once_recorded_though_nothing_in_it_is_new(linked):
    linked.post(json={"ResponseID": ID, "QID1_TEXT": "doorstop", "frugal": "thrifty"})
    linked.drain()
    linked.survey.record(ID, {"1_QID3_TEXT": "thrifty"}, ["1_QID3_TEXT"])
    linked.skip_waits()
    linked.assert_written(ID)
    assert len(linked.survey.writes) == 1


def test_an_abandoned_survey_keeps_its_piped_scores_and_leaves_no_problem(linked):
    linked.post(json={"ResponseID": ID, "brick": "doorstop"})
    linked.drain()
    assert (linked.problems, linked.backlog) == ([], {"qualtrics_fetch": 1})
    linked.skip_waits(25 * 3600)
    assert (linked.problems, linked.backlog, responses(linked)) == ([], {}, ["doorstop"])


def test_a_call_with_an_events_own_fields_is_only_a_notice(linked):
    event = {"Topic": "a.b", "Status": "Complete", "CompletedDate": "2026-01-05 14:03:09", "BrandID": "acme"}
    id = linked.survey.take(ANSWERS)
    linked.post(data=event | {"SurveyID": SURVEY_ID, "ResponseID": id})
    linked.drain()
    linked.assert_written(id)
    assert not event.keys() & linked.call("GET")["fields"]["arrived"].keys()


def test_without_a_token_a_blank_page_is_taken_and_ids_alone_wait_for_one(linked):
    linked.put(qualtrics=None)
    linked.post(json={"ResponseID": ID, "brick": ""})
    linked.drain()
    assert not linked.backlog
    id = linked.survey.take(ANSWERS)
    linked.post(json={"ResponseID": id})
    linked.drain()
    assert "`api_token`" in linked.problems[0][1]
    linked.put(qualtrics=linked.settings())
    linked.drain()
    linked.assert_written(id)


def test_a_box_piped_without_its_loops_number_counts_once(linked):
    linked.put(items={"frugal": ITEMS["frugal"] | {"field": "QID3_TEXT"}})
    id = linked.survey.take(ANSWERS, hidden=["2_QID3_TEXT"])
    linked.post(json={"ResponseID": id, "QID3_TEXT": ANSWERS["1_QID3_TEXT"]})
    linked.drain()
    assert responses(linked, "frugal") == [ANSWERS["1_QID3_TEXT"]]


def test_piped_answers_under_a_wrong_name_are_kept_and_reported(linked):
    assert linked.post(json={"ResponseID": ID, "brik": "doorstop"})["unmatched"] == ["brik"]
    linked.put(items={"brick": {"prompt": "brick", "field": "brik"}})
    linked.drain()
    assert responses(linked) == ["doorstop"]


def test_a_mistyped_field_is_reported_and_scored_once_mended(linked):
    linked.put(items={"tile": {"prompt": "brick", "field": "QID11_TEXT"}})
    id = linked.complete()
    report = linked.call("GET")["fields"]
    assert report["missing"]["tile"] == ["QID11_TEXT"]
    assert "QID1_TEXT" in report["arrived"]
    assert "tile_fluency" not in linked.survey.values(id)
    linked.put(items={"tile": {"prompt": "brick", "field": "QID1_TEXT"}})
    linked.skip_waits()
    assert linked.survey.values(id)["tile_fluency"] == "3"


def test_a_question_that_was_never_shown_has_no_score(linked):
    id = linked.complete(hidden=["2_QID3_TEXT"])
    assert "placid" not in linked.result(id)["scores"]
    assert "placid_definition" not in linked.survey.values(id)


@pytest.mark.parametrize(("status", "kind"), [(1, "preview"), (2, "test"), (8, "spam")])
def test_previews_tests_and_spam_are_scored_but_stay_out_of_the_export(linked, status, kind):
    id = linked.complete(status=status)
    linked.assert_written(id)
    assert (linked.result(id)["kind"], linked.export()) == (kind, [])


def test_nothing_personal_in_a_response_is_stored(linked):
    linked.complete()
    with linked.service.store.read() as conn:
        everything = str([conn.execute(table.select()).all() for table in schema.metadata.sorted_tables])
    assert "doorstop" in everything
    assert not [value for value in PERSONAL.values() if value in everything]


NAMES = st.sampled_from(["ResponseID", "SurveyID", "brick", "QID2_1", "shown", "MSG", "HMAC", "status"]) | st.text()
TEXT = st.text(st.characters(), max_size=20) | st.just(ID)
VALUES = st.recursive(st.none() | st.booleans() | st.floats() | TEXT, lambda v: st.lists(v) | st.dictionaries(NAMES, v))


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(body=st.dictionaries(NAMES, VALUES, max_size=5), cut=st.integers(0, 1), has_key=st.booleans(), id=st.booleans())
def test_no_call_causes_a_server_error(linked, body, cut, has_key, id):
    data = json.dumps(body | ({"ResponseID": ID} if id else {}))
    headers = linked.submit if has_key else {}
    assert linked.client.post(f"{linked.path}/qualtrics", data=data[cut:], headers=headers).status_code < 500


def test_an_export_tells_that_a_piped_response_was_spam(pilot):
    pilot.call("POST", "/qualtrics", 202, json={"ResponseID": ID, "brick": "doorstop"}, headers=pilot.submit)
    export = f"StartDate,Status,Finished,ResponseId,QID1_TEXT\n2026-01-01,Spam,True,{ID},doorstop\n"
    pilot.call("POST", "/import", 202, data=export)
    pilot.drain()
    assert (pilot.export(), [row["kind"] for row in pilot.export(everyone=True)]) == ([], ["spam"])
