import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scorehook.worker import limits

ORIGIN = {"Origin": "http://localhost:5000"}


@pytest.fixture
def setup():
    return "embedded"


def post(pilot, data, expect=202, query="", **more):
    return pilot.call("POST", f"/jspsych{query}", expect, json={"id": "s1", "data": data} | more, headers=pilot.submit)


def typed(index, **response):
    return {"trial_type": "survey-text", "trial_index": index, "rt": 900, "response": response}


def tagged(number, text, **more):
    return typed(0, Q0=text) | {"scorehook_item": "brick", "scorehook_trial": f"t{number}"} | more


def table(pilot, *columns):
    pilot.drain()
    return [tuple(row[column] for column in columns) for row in pilot.export()]


BOTH = {"brick": "doorstop\nbuild a house", "abscond": "run away"}
INSTRUCTIONS = {"trial_type": "html-button-response", "trial_index": 0, "response": 0}


@pytest.mark.parametrize(
    "trial",
    [
        typed(1, **BOTH),
        {"trial_type": "survey-text", "trial_index": 1, "responses": json.dumps(BOTH)},
        {"trial_type": "survey", "trial_index": 1, "response": BOTH | {"age": 30}},
        {
            "trial_type": "survey-html-form",
            "trial_index": 1,
            "response": [{"name": k, "value": v} for k, v in BOTH.items()],
        },
    ],
)
@pytest.mark.parametrize("encode", [list, json.dumps])
def test_each_plugin_and_version_gives_the_same_answers(pilot, trial, encode):
    post(pilot, encode([INSTRUCTIONS, trial]), participant="p1")
    assert table(pilot, "participant", "response") == [("p1", "doorstop"), ("p1", "build a house"), ("p1", "run away")]


def test_one_idea_a_trial_counts_once_when_the_whole_session_follows(pilot):
    trials = [typed(n, brick=text) for n, text in enumerate(["doorstop", "build a house", "doorstop"])]
    for data in ([trials[0]], [trials[1]], [trials[1]], trials):
        post(pilot, data)
    assert table(pilot, "position", "flag") == [("1", ""), ("2", ""), ("3", "duplicate")]


def test_a_changed_answer_is_refused_and_the_new_one_beside_it_is_kept(pilot):
    post(pilot, [typed(0, brick="doorstop")])
    post(pilot, [typed(0, brick="paperweight"), typed(1, abscond="run away")], 409)
    assert table(pilot, "response") == [("doorstop",), ("run away",)]


@pytest.mark.parametrize("trial", [lambda n, text: tagged(n, text), lambda n, text: typed(n, brick=text)])
def test_occasions_stay_apart_whether_sent_singly_or_together(pilot, trial):
    pilot.put(fields={"occasion": "phase"})
    trials = [trial(n, "doorstop") | {"phase": phase} for n, phase in enumerate(["pre", "post"])]
    for data in ([trials[1]], [trials[0]], trials):
        post(pilot, data, participant="p1")
    assert sorted(table(pilot, "participant", "occasion", "flag")) == [("p1", "post", ""), ("p1", "pre", "")]


def test_a_participant_who_is_named_in_one_trial_only_has_all_of_them(pilot, crew):
    pilot.put(fields={"participant": "subject", "occasion": "phase"}, feedback=True)
    post(pilot, [tagged(0, "doorstop")], participant="anonymous-1")
    post(pilot, [tagged(1, "paperweight", subject="S7")], participant="anonymous-1")
    reply = post(pilot, [tagged(2, "anchor", phase="post")], 200, "?wait=20", participant="anonymous-1")
    assert "S7" not in json.dumps(reply)
    assert table(pilot, "participant", "occasion") == [("S7", ""), ("S7", ""), ("S7", "post")]


def test_the_extensions_trial_is_kept_when_the_participant_changes(pilot):
    pilot.put(fields={"participant": "subject"})
    for n, subject in enumerate(["S1", "S2", "S2"]):
        post(pilot, [tagged(n, f"hold {n + 2} doors open", subject=subject)], participant="anonymous-1")
    assert table(pilot, "participant") == [("S1",), ("S2",), ("S2",)]


def test_feedback_covers_only_the_trial_just_sent(pilot, crew):
    pilot.put(feedback=True)
    post(pilot, [typed(0, **BOTH)])
    reply = post(pilot, [tagged(1, "paperweight")], 200, "?wait=20")
    assert [(item, [idea["response"] for idea in row["ideas"]]) for item, row in reply["scores"].items()] == [
        ("brick", ["paperweight"])
    ]
    assert post(pilot, [], 200, "?wait=20")["scores"] == {}


def test_a_question_that_no_item_reads_is_named_in_the_reply(pilot):
    assert post(pilot, [typed(0, brik="doorstop")])["unmatched"] == ["brik"]


def test_the_preflight_needs_no_key(pilot):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    reply = pilot.client.options(f"{pilot.path}/jspsych", headers=ORIGIN | asking)
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (200, "*")
    assert "Authorization" in reply.headers["Access-Control-Allow-Headers"]


@pytest.mark.parametrize(
    ("status", "study", "body"),
    [
        (401, "another", "{}"),
        (413, "pilot", " " * (limits.BODY_BYTES + 1)),
        (422, "pilot", "{"),
        (422, "pilot", '{"id": "s1", "data": 5}'),
    ],
    ids=["key", "size", "json", "data"],
)
def test_a_page_on_another_origin_can_read_each_refusal(pilot, status, study, body):
    reply = pilot.client.post(f"/v1/studies/{study}/jspsych", data=body, headers=ORIGIN | pilot.submit)
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (status, "*")
    assert reply.get_json()["error"]


def test_a_five_megabyte_session_is_taken(pilot):
    others = [INSTRUCTIONS | {"trial_index": n + 1, "stimulus": "x" * 950} for n in range(5000)]
    post(pilot, [typed(0, brick="doorstop"), *others])
    assert table(pilot, "response") == [("doorstop",)]


TEXT = st.text(st.characters(), max_size=10)
KEYS = st.sampled_from(["response", "brick", "Q0", "scorehook_item", "scorehook_trial", "phase", "subject", "rt"])
VALUES = st.recursive(st.none() | st.floats() | TEXT, lambda v: st.lists(v) | st.dictionaries(KEYS, v), max_leaves=6)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(id=st.sampled_from(["s1", "\0", "\ud83d", " "]), trials=st.lists(st.dictionaries(KEYS, VALUES), max_size=3))
def test_no_trials_cause_a_server_error(pilot, id, trials):
    pilot.put(fields={"participant": "subject", "occasion": "phase"})
    reply = pilot.client.post(f"{pilot.path}/jspsych", json={"id": id, "data": trials}, headers=pilot.submit)
    assert reply.status_code < 500


def test_an_import_does_not_bring_back_an_erased_id_that_was_used_again(pilot):
    post(pilot, [tagged(1, "my secret")])
    pilot.call("DELETE", "/participants/s1", 204)
    post(pilot, [tagged(2, "doorstop")])
    assert pilot.call("POST", "/import", 202, data="participant,item,response\ns1,brick,my secret\n")["erased"] == 1
    assert table(pilot, "response") == [("doorstop",)]


def test_too_many_meta_values_are_refused_before_they_are_copied(pilot):
    meta = {f"m{number}": "x" for number in range(limits.META_VALUES + 1)}
    assert "meta" in post(pilot, [tagged(1, "doorstop")], 422, meta=meta)["error"]


def test_a_key_with_two_values_is_refused_and_not_halved(pilot):
    body = '{"id": "s1", "answers": {"brick": "doorstop", "brick": "%s"}}'
    assert "twice" in pilot.call("POST", "/submissions", 422, data=body % "paint")["error"]
    pilot.call("POST", "/submissions", 202, data=body % "doorstop")
