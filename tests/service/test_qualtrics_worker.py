# ruff: noqa: F811
import pytest
from scorehook.scoring import InputError, Scorer, instruments
from scorehook.worker import schema, studies, tasks
from scorehook.worker.crew import Crew
from scorehook.worker.errors import Later
from scorehook.worker.qualtrics import client, pull, write_back
from scorehook.worker.service import Service
from support.qualtrics import CLIENT, TOKEN
from support.qualtrics_study import ANSWERS, ITEMS, answers_by, linked, qualtrics  # noqa: F401
from support.qualtrics_survey import example_qsf
from support.waiting import until

OAUTH = {"api_token": None, "client_id": CLIENT[0], "client_secret": CLIENT[1]}
both_setups = pytest.mark.parametrize("setup", ["embedded", "scaled"])


@pytest.fixture
def setup():
    return "embedded"


@pytest.mark.parametrize("view", ["response", "definition", "update"])
@pytest.mark.parametrize("status", [429, 500, 503, 504])
def test_a_passing_fault_is_retried(linked, view, status):
    linked.qualtrics.failing[view] = [status]
    id = linked.complete()
    assert not linked.survey.writes
    assert str(status) in linked.problems[0][1]
    linked.skip_waits()
    linked.assert_written(id)
    assert linked.survey.values(id)["brick_fluency"] == "3"


@pytest.mark.parametrize("status", [404, 202])
def test_a_response_that_is_not_there_yet_is_waited_for(linked, status):
    linked.qualtrics.failing["response"] = [status, status]
    id = linked.complete()
    linked.skip_waits()
    linked.skip_waits()
    linked.assert_written(id)


def test_a_response_that_never_appears_is_given_up(linked):
    linked.notify("R_deleted")
    linked.skip_waits(3600)
    [(state, error)] = linked.problems
    assert (state, "deleted" in error) == ("failed", True)


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        ({"api_token": "mistyped-secret"}, "`api_token`"),
        ({"api_token": None}, "`api_token`"),
        (OAUTH | {"client_secret": "mistyped-secret"}, "`client_secret`"),
        ({"survey_id": "SV_mistyped"}, "`survey_id`"),
    ],
)
def test_a_wrong_setting_is_named_and_the_work_resumes_once_it_is_mended(linked, wrong, advice):
    linked.put(qualtrics=linked.settings(**wrong))
    id = linked.complete()
    linked.skip_waits(3600)
    [(state, error)] = linked.problems
    assert (state, advice in error, "mistyped-secret" in error) == ("held", True, False)
    linked.put(qualtrics=linked.settings())
    linked.drain()
    linked.assert_written(id)
    assert not linked.problems


def test_a_token_that_is_revoked_before_the_write_holds_it(linked):
    id = linked.complete()
    linked.qualtrics.token = "the-new-token"
    linked.change_reference("thrifty")
    linked.drain()
    assert [state for state, _ in linked.problems] == ["held"]
    linked.put(qualtrics=linked.settings(api_token="the-new-token"))
    linked.drain()
    linked.assert_written(id)


@pytest.mark.parametrize(
    "scopes", [{"manage:all"}, {"read:surveys", "read:survey_responses", "write:survey_responses"}]
)
def test_oauth_keeps_its_token_until_it_stops_working(linked, scopes):
    linked.qualtrics.scopes = scopes
    linked.put(qualtrics=linked.settings(**OAUTH))
    linked.assert_written(linked.complete())
    sign_ins = linked.qualtrics.calls["oauth"]
    linked.assert_written(linked.complete())
    assert linked.qualtrics.calls["oauth"] == sign_ins
    linked.qualtrics.expire_tokens()
    linked.assert_written(linked.complete())


def test_a_missing_scope_is_named_and_import_ids_work_without_the_surveys_definition(linked):
    linked.qualtrics.scopes = {"read:survey_responses"}
    linked.put(qualtrics=linked.settings(**OAUTH))
    assert list(linked.result(linked.complete())["scores"]) == ["clip", "frugal"]
    assert "`write:survey_responses`" in linked.problems[0][1]


def test_any_score_that_the_survey_declares_is_written_in_its_spelling(linked):
    linked.survey.load(example_qsf(["Brick_LSA_prompt", "brick_response", "placid_definition"]))
    id = linked.complete(hidden=["2_QID3_TEXT"], brick_response="mine")
    values = linked.survey.values(id)
    assert values["Brick_LSA_prompt"] == str(linked.result(id)["scores"]["brick"]["lsa_prompt"])
    assert (values["brick_response"], values["placid_definition"]) == ("mine", "")
    assert "brick_ave_pmi_prompt" not in values


def test_if_undeclared_fields_are_refused_the_declared_ones_are_written(linked):
    linked.qualtrics.refuse_undeclared = True
    id = linked.complete()
    assert "Survey Flow" in linked.problems[0][1]
    linked.survey.load(example_qsf(["brick_fluency", "frugal_definition"]))
    linked.change_reference("thrifty")
    linked.drain()
    definition = str(linked.result(id)["scores"]["frugal"]["definition"])
    assert linked.survey.writes[-1] == (id, {"brick_fluency": "3", "frugal_definition": definition})


@both_setups
def test_rescoring_is_written_by_one_batch_job_that_moves_no_date(linked):
    ids = [linked.complete(answers_by(n)) for n in range(5)]
    del linked.survey.responses[ids.pop()]
    linked.change_reference("a kind of fruit")
    linked.drain()
    for id in ids:
        linked.assert_written(id)
    calls = linked.qualtrics.calls
    assert (calls["update"], calls["batch"], linked.survey.moved_dates) == (5, 1, 0)
    assert (linked.problems, linked.backlog) == ([], {})


@pytest.mark.parametrize("fault", [{"failing": {"batch": [400]}}, {"fail_jobs": True}])
def test_a_batch_that_is_refused_or_fails_is_written_one_by_one(linked, fault):
    ids = [linked.complete(answers_by(n)) for n in range(2)]
    vars(linked.qualtrics).update(fault)
    linked.change_reference("a kind of fruit")
    linked.drain()
    linked.skip_waits()
    for id in ids:
        linked.assert_written(id)
    assert (linked.qualtrics.calls["batch"], linked.backlog) == (1, {})


def revisions_written(linked, id):
    return [data["scorehook_revision"] for written, data in linked.survey.writes if written == id]


@both_setups
def test_a_late_retry_carries_the_newer_score(linked):
    linked.qualtrics.failing["update"] = [500]
    id = linked.complete()
    linked.change_reference("a kind of fruit")
    linked.qualtrics.failing["update"] = [500]
    linked.drain()
    linked.skip_waits()
    linked.assert_written(id)
    assert revisions_written(linked, id) == ["2"]


@both_setups
def test_a_slow_job_cannot_land_on_a_newer_score_and_holds_up_no_other_response(linked):
    id = linked.complete()
    linked.qualtrics.hold_jobs = True
    linked.change_reference("a kind of fruit")
    linked.drain()
    # The next write would be a single call, which takes effect at once.
    linked.qualtrics.failing["batch"] = [400]
    linked.change_reference("thrifty")
    linked.drain()
    assert revisions_written(linked, linked.complete()) == ["3"]
    assert revisions_written(linked, id) == ["1"]
    linked.qualtrics.hold_jobs = False
    until(lambda: linked.drain() or not linked.backlog)
    assert revisions_written(linked, id) == ["1", "2", "3"]
    linked.assert_written(id)


@both_setups
def test_earlier_responses_are_pulled_in_once_and_written_by_a_job(linked):
    live = linked.complete()
    earlier = [linked.survey.take(answers_by(n), status=n % 2) for n in range(4)]
    linked.qualtrics.failing = {"export": [429], "export_progress": [500], "export_file": [503]}
    assert pull.pull(linked.service, linked.stored).submissions == 4
    linked.drain()
    for id in [live, *earlier]:
        linked.assert_written(id)
    assert {row["submission"] for row in linked.export()} == {live, earlier[0], earlier[2]}
    pull.queue(linked.service, linked.stored)
    linked.drain()
    assert (linked.qualtrics.calls["export_file"], len(linked.survey.writes), linked.backlog) == (3, 5, {})


def upgrade(linked, monkeypatch):
    monkeypatch.setattr(instruments, "METHOD", instruments.METHOD + 1)
    upgraded = Scorer(threads=1)
    linked.service.scorer = lambda space: upgraded
    studies.adopt_models(linked.service)


@pytest.mark.parametrize(("change", "written"), [("upgrade", ["1", "2"]), ("reference", ["1", "3"])])
def test_a_failed_job_is_made_good_with_the_newest_scores_that_were_asked_for(linked, monkeypatch, change, written):
    id = linked.complete()
    linked.qualtrics.hold_jobs = linked.qualtrics.fail_jobs = True
    linked.change_reference("a kind of fruit")
    linked.drain()
    if change == "upgrade":
        upgrade(linked, monkeypatch)
    else:
        linked.change_reference("thrifty")
    linked.drain()
    linked.qualtrics.hold_jobs = False
    until(lambda: linked.drain() or not linked.backlog)
    assert revisions_written(linked, id) == written


def test_a_response_that_is_confirmed_during_an_upgrade_gets_its_first_scores(linked, monkeypatch):
    id = linked.survey.take(ANSWERS)
    linked.qualtrics.failing["response"] = [404]
    linked.post(json={"ResponseID": id, "brick": ANSWERS["QID1_TEXT"]})
    linked.drain()
    upgrade(linked, monkeypatch)
    write_back.confirm(linked.service, linked.stored, [id])
    assert Crew(linked.service).work(linked.stored.id, "qualtrics") == 1
    until(lambda: linked.drain() or "qualtrics" not in linked.backlog)
    assert revisions_written(linked, id)[0] == "2"


@both_setups
def test_an_erased_response_is_not_brought_back_and_leaves_its_id_in_no_job(linked):
    id, other = (linked.complete(PROLIFIC_PID=name) for name in ("leaving", "staying"))
    linked.qualtrics.hold_jobs = True
    linked.change_reference("a kind of fruit")
    linked.drain()
    linked.call("DELETE", "/participants/leaving", 204)
    with linked.service.store.read() as conn:
        assert [list(task.payload) for task in conn.execute(schema.tasks.select())] == [[other]]
    linked.notify(id)
    linked.post(409, json={"ResponseID": id, "brick": "doorstop"})
    assert pull.pull(linked.service, linked.stored).erased == 1
    linked.drain()
    assert ({row["submission"] for row in linked.export(everyone=True)}, linked.problems) == ({other}, [])


def test_a_pull_from_the_wrong_data_centre_names_the_right_one(linked):
    linked.qualtrics.better_host = "fra1.qualtrics.com"
    pull.queue(linked.service, linked.stored)
    linked.drain()
    assert "change `base_url` to https://fra1.qualtrics.com" in linked.problems[0][1]


@pytest.mark.parametrize("setup", ["scaled"])
def test_workers_share_one_allowance_that_keeps_any_minute_under_the_limit(linked, settings, monkeypatch):
    def wait(_, seconds):
        if seconds:
            raise Later(seconds)

    # One slice then outlasts the test.
    monkeypatch.setattr(client, "MINUTE", 1e9)
    monkeypatch.setattr(client.Client, "sleep", wait)
    id = linked.survey.take(ANSWERS)
    with Service(settings) as other, pytest.raises(Later):
        for worker in [linked.service, other] * 20:
            api = client.Client(worker, linked.stored.definition.qualtrics)
            api.result(client.RESPONSE, "GET", "surveys", api.survey_id, "responses", id)
    # A minute can overlap one slice more than it holds.
    assert 200 < linked.qualtrics.calls["response"] * (client.SLICES + 1) <= 240


def test_a_path_part_stays_one_segment(linked):
    api = client.Client(linked.service, linked.stored.definition.qualtrics)
    for part in ("", ".", ".."):
        with pytest.raises(client.Refused):
            api.result(client.SUBSCRIBE, "DELETE", "eventsubscriptions", part)
    with pytest.raises(client.Missing):
        api.result(client.SUBSCRIBE, "DELETE", "eventsubscriptions", "../whoami?")
    assert (len(linked.qualtrics.paths), linked.qualtrics.calls["whoami"]) == (1, 0)


@pytest.mark.parametrize(("setup", "count"), [("embedded", 1000), ("scaled", 60)])
def test_with_a_tenth_of_replies_failing_every_response_ends_with_the_right_data(linked, monkeypatch, caplog, count):
    """A third come by each way in. They are then re-scored, which writes them by batch."""
    monkeypatch.setattr(tasks, "back_off", lambda attempts: 0.05)
    survey = linked.survey
    linked.put(items={name: ITEMS[name] for name in ("brick", "frugal")})
    linked.qualtrics.fault_rate = 0.1
    ids = [survey.take(answers_by(n)) for n in range(count)]
    for n, id in enumerate(ids):
        if n % 3 == 0:
            linked.notify(id)
        else:
            linked.post(json={"ResponseID": id} | ({"brick": answers_by(n)["QID1_TEXT"]} if n % 3 == 2 else {}))
    crews = [Crew(linked.service).start() for _ in range(2)]
    try:
        for reference in (None, "a kind of fruit"):
            if reference:
                linked.put(items={"brick": ITEMS["brick"], "frugal": ITEMS["frugal"] | {"reference": reference}})
            until(lambda: not linked.backlog, 400)
            for n, id in enumerate(ids):
                linked.assert_written(id)
                assert survey.values(id)["brick_responses"] == str(len(answers_by(n)["QID1_TEXT"].split("\n")))
    finally:
        for crew in crews:
            crew.stop()
    assert linked.qualtrics.faults > count // 10
    assert linked.qualtrics.calls["batch"]
    assert (linked.qualtrics.over_limit, survey.moved_dates, linked.problems) == (0, 0, [])
    assert TOKEN not in str([vars(record) for record in caplog.records])


def test_one_response_past_a_limit_does_not_hold_up_a_pull(linked):
    odd, sound = (linked.survey.take(ANSWERS, PROLIFIC_PID=name) for name in ("p" * 300, "p2"))
    with pytest.raises(InputError, match=f"all responses are stored but 1: {odd}"):
        pull.pull(linked.service, linked.stored)
    linked.drain()
    assert {row["submission"] for row in linked.export()} == {sound}
