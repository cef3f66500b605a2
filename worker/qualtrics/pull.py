"""Bringing in all the responses that a survey has collected, by the export API."""

import io
import json
import time
import zipfile
import zlib
from typing import Any

from ...scoring.errors import InputError
from ...scoring.platforms import qualtrics
from .. import intake, limits, tasks
from ..errors import GiveUp, Hold, Retry, in_words
from ..service import Service
from ..stored import Stored
from ..tasks import Kind, Task
from . import write_back
from .client import EXPORT, EXPORT_PROGRESS, Client, Missing, Refused, is_response_id, pause
from .connection import advice
from .surveys import survey_if_readable

EXPORT_SECONDS = 3600
UNPACKED_BYTES = 500_000_000


@in_words
def pull(service: Service, study: Stored) -> intake.Imported:
    """Responses that the study has already count once."""
    return _pull(service, study)


def queue(service: Service, study: Stored) -> None:
    with service.changing(study) as (conn, study):
        tasks.put(conn, study.id, "qualtrics_pull", {"all": {}})


def run(service: Service, study: Stored, batch: list[Task]) -> None:
    try:
        _pull(service, study)
    except InputError as error:
        raise GiveUp(str(error)) from None


def _pull(service: Service, study: Stored) -> intake.Imported:
    client = Client(service, study.definition.qualtrics)
    survey = client.patiently(lambda: survey_if_readable(client, study))
    columns = survey.columns if survey else {}
    responses = [response for response in _export(client) if is_response_id(response.get("responseId"))]
    ids = [response["responseId"] for response in responses]
    for start in range(0, len(ids), write_back.JOB_SIZE):
        write_back.confirm(service, study, ids[start : start + write_back.JOB_SIZE], bulk=True)
    submissions = (qualtrics.submission(study.definition, response, columns) for response in responses)
    return intake.receive_many(service, study, submissions, source=write_back.RECORDED, final=True)


def _export(client: Client) -> list[dict[str, Any]]:
    """As JSON, the one format that tells a question left blank from one never shown."""
    path = ("surveys", client.survey_id, "export-responses")
    try:
        export = client.patiently(lambda: client.result(EXPORT, "POST", *path, body={"format": "json"}))
    except (Missing, Refused) as error:
        # An export is the one call that Qualtrics does not pass on to the right data centre.
        raise Hold(f"{str(error).rstrip('.')}. {advice(client)}") from None
    job, started = str(export.get("progressId", "")), time.monotonic()
    while not export.get("fileId"):
        age = time.monotonic() - started
        if export.get("status") == "failed" or age > EXPORT_SECONDS:
            raise Retry("Qualtrics did not finish the export. Try again later.")
        client.sleep(pause(age))
        export = client.patiently(lambda: client.result(EXPORT_PROGRESS, "GET", *path, job))
    download = (*path, str(export["fileId"]), "file")
    reply = client.patiently(lambda: client.call(EXPORT, "GET", *download, timeout=600, limit=limits.UPLOAD_BYTES))
    try:
        with zipfile.ZipFile(io.BytesIO(reply.body)) as archive:
            file = archive.infolist()[0]
            if file.file_size > UNPACKED_BYTES:
                raise GiveUp(f"The export is over {UNPACKED_BYTES:,} bytes. Download it in parts, and import those.")
            return [dict(response) for response in json.loads(archive.read(file))["responses"]]
    except (zipfile.BadZipFile, zlib.error, ValueError, LookupError, TypeError):
        raise Retry("Qualtrics sent an export that cannot be read. Try again later.") from None


KIND = Kind(run)
