"""`scorehook qualtrics`: sets a survey up for a study, and brings in its earlier responses."""

import json
from pathlib import Path

import click

from ..scoring.platforms.draft import draft_toml
from ..scoring.platforms.embedded import field_names
from ..scoring.platforms.qsf import qsf
from ..scoring.platforms.survey import Survey
from ..scoring.study import Qualtrics
from ..worker.qualtrics import connection, subscriptions
from ..worker.qualtrics.pull import pull
from ..worker.service import Service
from .options import OUTPUT
from .output import tell
from .study import opened

study_argument = click.argument("name", metavar="STUDY")
url_option = click.option(
    "--url", help="Scorehook's public address. By default, the dashboard's or SCOREHOOK_PUBLIC_URL."
)


@click.group()
def command() -> None:
    """Connect a study to a Qualtrics survey."""


@command.command()
@click.argument("survey")
@click.option("--base-url", help="The account's data centre, such as iad1, to read a survey by its id.")
@click.option("-o", "--output", type=OUTPUT, help="Write to this new file, not to standard output.")
def draft(survey: str, base_url: str | None, output: Path | None) -> None:
    """Draft a study from SURVEY: a QSF file, or a survey's id, for which it asks for the API token."""
    if output and output.exists():
        raise click.UsageError(f"{output} exists already, and may have been edited: give another name")
    if not base_url and survey.startswith("SV_") and not Path(survey).exists():
        raise click.UsageError("to read a survey by its id, add --base-url with the account's data centre")
    if base_url and not Path(survey).is_file():
        token = click.prompt("API token", hide_input=True, err=True)
        settings = Qualtrics.parse({"base_url": base_url, "survey_id": survey, "api_token": token})
        with Service() as service:
            text = draft_toml(connection.read_survey(service, settings), settings.base_url)
    else:
        text = draft_toml(Survey.from_qsf(Path(survey).read_bytes()), base_url)
    with click.open_file(output or "-", "wb") as file:
        file.write(text.encode())


@command.command("qsf")
@study_argument
@url_option
@click.option("-o", "--output", type=OUTPUT, required=True, help="The QSF file to write.")
def write_qsf(name: str, url: str | None, output: Path) -> None:
    """Write a survey to import, with the study's questions, embedded data and Web Service calls."""
    with opened(name) as (service, study):
        survey = qsf(name, study.definition, subscriptions.receiver_url(service, study, url), study.submit_key)
    output.write_text(json.dumps(survey), encoding="ascii")
    click.echo(f"Wrote {output}. In Qualtrics, create a survey project and choose Import a QSF file.")
    if not (study.definition.feedback or study.definition.qualtrics):
        tell("No scores will reach Qualtrics until the study has `feedback = true` or a `[qualtrics]` table.")


@command.command()
@study_argument
def fields(name: str) -> None:
    """List the embedded data fields to declare in the Survey Flow."""
    with opened(name) as (_, study):
        click.echo("\n".join(field_names(study.definition)))


@command.command()
@study_argument
def check(name: str) -> None:
    """Test the token, the data centre, the items' fields and the embedded data."""
    with opened(name) as (service, study):
        checks = connection.check(service, study)
    for ok, message in checks:
        click.echo(f"{'OK ' if ok else 'FIX'}  {message}")
    if not all(ok for ok, _ in checks):
        raise click.exceptions.Exit(1)


@command.command()
@study_argument
@url_option
@click.option("--list", "action", flag_value="list", help="Show the study's subscriptions, and change nothing.")
@click.option("--remove", "action", flag_value="remove", help="Remove the study's subscriptions.")
def subscribe(name: str, url: str | None, action: str | None) -> None:
    """Have Qualtrics announce each completed response. Needs a brand administrator's token."""
    with opened(name) as (service, study):
        if action == "list":
            verb, found = "Subscribed", subscriptions.subscriptions(service, study)
        elif action == "remove":
            verb, found = "Removed", subscriptions.unsubscribe(service, study)
        else:
            verb, found = "Subscribed", [subscriptions.subscribe(service, study, url)]
    lines = [f"{verb}: {each.id} to {each.url}, called {each.calls} times" for each in found]
    click.echo("\n".join(lines) or "The study has no subscription.")


@command.command("pull")
@study_argument
def pull_responses(name: str) -> None:
    """Bring in the responses that the survey has already collected."""
    with opened(name) as (service, study):
        imported = pull(service, study)
    click.echo(f"{imported.submissions:,} responses were new or changed. The service scores them while it runs.")
    if imported.erased:
        click.echo(f"{imported.erased:,} that you had erased were left out. Delete them in Qualtrics too.")
