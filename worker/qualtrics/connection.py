"""Calls made while the researcher waits: reading a survey, and testing a study's connection."""

from contextlib import suppress
from typing import NamedTuple

from ...scoring.errors import InputError
from ...scoring.platforms import qualtrics, unmatched
from ...scoring.platforms.embedded import field_names
from ...scoring.platforms.survey import Survey
from ...scoring.study import Qualtrics, Study
from ..errors import in_words
from ..service import Service
from ..stored import Stored
from .client import ACCOUNT, Client, Denied, Missing, Refused


class Check(NamedTuple):
    ok: bool
    message: str


def advice(client: Client) -> str:
    """What to do about `base_url`, having asked Qualtrics which is right."""
    with suppress(Denied, Missing, Refused):
        client.patiently(lambda: client.result(ACCOUNT, "GET", "whoami"))
    return client.advice()


@in_words
def read_survey(service: Service, settings: Qualtrics | None) -> Survey:
    client = Client(service, settings)
    return client.patiently(client.survey)


def check(service: Service, study: Stored) -> list[Check]:
    """Test the token, the data centre, the survey, the items' fields and the embedded data. Nothing is written."""
    try:
        return _check(service, study.definition)
    except InputError as error:
        return [Check(False, str(error))]


@in_words
def _check(service: Service, study: Study) -> list[Check]:
    client = Client(service, study.qualtrics)
    about_url = advice(client)
    survey = client.patiently(client.survey)
    checks = [Check(True, f"Qualtrics accepts the credentials, and the survey is “{survey.name}”.")]
    if client.better_url:
        checks.append(Check(False, about_url))
    return [*checks, _fields(study, survey), _embedded(study, survey)]


def _fields(study: Study, survey: Survey) -> Check:
    names = [name for box, column in survey.columns.items() for name in qualtrics.field(box, column).names]
    absent = unmatched(study, names)
    # The participant, the occasion and other values may be in any kind of question, so only items are checked.
    missing = (
        [f"`{field}` (of {owner})" for field, owner in absent.missing.items() if owner in study.items] if absent else []
    )
    if not missing:
        return Check(True, "Every item's field is a text question of the survey.")
    found = ", ".join(f"{question.name} ({question.id})" for question in survey.questions) or "none"
    return Check(False, f"The survey has no text question {', '.join(missing)}. Its text questions are: {found}.")


def _embedded(study: Study, survey: Survey) -> Check:
    declared = {name.casefold() for name in survey.embedded}
    absent = [name for name in field_names(study) if name.casefold() not in declared]
    if not absent:
        return Check(True, "The Survey Flow declares every score's embedded data field.")
    # Leaving some scores out is a choice. An item with none declared is an oversight.
    each = all(any(name.startswith(f"{item.casefold()}_") for name in declared) for item in study.items)
    mend = "To see these scores in Qualtrics, add them to the Survey Flow as embedded data, and publish"
    return Check(each, f"{mend}: {', '.join(absent)}.")
