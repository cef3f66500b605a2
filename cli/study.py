"""`scorehook study`: works on the service's store, whether or not the service is running."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any

import click
from rich.progress import Progress

from ..scoring import InputError, Study
from ..scoring.saved import read_calibration
from ..scoring.tables import FORMATS, read_submissions
from ..worker import erasure, intake, participants, revisions, sample, studies, tasks
from ..worker.reports import attention, comparison, exports
from ..worker.service import Service
from ..worker.store import UNAVAILABLE
from ..worker.stored import Stored
from .options import FILE, OUTPUT
from .output import format_of, tell, writing


@click.group("study")
def command() -> None:
    """Create, change, re-score and export the service's studies."""


@contextmanager
def opened(name: str) -> Iterator[tuple[Service, Stored]]:
    with Service.existing() as service:
        try:
            yield service, service.study(name)
        except UNAVAILABLE:
            raise InputError("the store cannot be reached or is full: try again shortly") from None


def _of_a_study(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a subcommand whose first argument is a study's name, from a function of the service and the study."""

    def register(action: Callable[..., None]) -> click.Command:
        @wraps(action)
        def run(study: str, **arguments: Any) -> None:
            with opened(study) as (service, stored):
                action(service, stored, **arguments)

        return command.command(name)(click.argument("study")(run))

    return register


def _show(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def _line(revision: revisions.Revision, study: Stored) -> str:
    state = revision.state + (f" {revision.done}/{revision.total}" if revision.state != "done" else "")
    current = ", current" * (revision.number == study.revision)
    when = datetime.fromtimestamp(revision.created)
    return f"Revision {revision.number} ({when:%Y-%m-%d %H:%M}, {state}{current}): {revision.reason}"


def _report(service: Service, study: Stored, number: int | None = None) -> None:
    click.echo(_line(revisions.get(service, study, number), study))


@command.command()
@click.argument("study")
@click.argument("file", type=FILE)
def put(study: str, file: Path) -> None:
    """Create or change STUDY from a TOML file, and print its keys."""
    definition = Study.from_file(file)
    with Service() as service:
        names = service.study_names()
        before = service.study(study).revision if study in names else None
        saved = studies.save(service, study, definition)
        _show(studies.keys(saved))
        if before not in (None, saved.revision):
            tell(_line(revisions.get(service, saved), saved))
            tell(f"To go back to the scores as they were: scorehook study restore {study} {before}")
        if not names and service.settings.embedded:
            tell(f"This is the first study in {service.settings.data.resolve()}, which the service must use too.")


@command.command("list")
def list_studies() -> None:
    """List the studies."""
    with Service.existing() as service:
        for name in service.study_names():
            click.echo(name)


@_of_a_study("show")
def show(service: Service, study: Stored) -> None:
    """Print a study's keys, its definition, and what needs attention."""
    _show(attention.overview(service, study))


@_of_a_study("reference")
@click.argument("item")
@click.argument("references", nargs=-1, required=True)
@click.option("--trial", is_flag=True, help="Score against them without changing the study or sending anything.")
def reference(service: Service, study: Stored, item: str, references: tuple[str, ...], trial: bool) -> None:
    """Give a word new REFERENCES, and re-score its answers."""
    if trial:
        click.echo(_line(revisions.trial(service, study, item, reference=list(references)), study))
    else:
        _report(service, studies.change_item(service, study, item, reference=list(references)))


@_of_a_study("freeze-norms")
@click.argument("item")
def freeze_norms(service: Service, study: Stored, item: str) -> None:
    """Make an item's answers so far its norms, and re-score them."""
    _report(service, sample.freeze_norms(service, study, item))


@_of_a_study("calibration")
@click.argument("item")
@click.argument("file", type=FILE)
def calibration(service: Service, study: Stored, item: str, file: Path) -> None:
    """Give an item a FILE from `scorehook calibrate`, and re-score its answers."""
    _report(service, studies.change_item(service, study, item, calibration=read_calibration(file)))


@_of_a_study("revisions")
def history(service: Service, study: Stored) -> None:
    """List the revisions and trials, newest first."""
    for revision in revisions.history(service, study):
        click.echo(_line(revision, study))


@_of_a_study("watch")
@click.argument("number", type=int, required=False)
def watch(service: Service, study: Stored, number: int | None) -> None:
    """Follow a revision's re-scoring to its end. The default is the current one."""
    with Progress(transient=True) as progress:
        bar = progress.add_task("Re-scoring (the service must be running)")
        while (revision := revisions.get(service, study, number)).state == "running":
            progress.update(bar, completed=revision.done, total=revision.total)
            time.sleep(0.5)
    _report(service, service.study(study.name), number)


@_of_a_study("cancel")
@click.argument("number", type=int)
def cancel(service: Service, study: Stored, number: int) -> None:
    """Stop a revision's re-scoring."""
    click.echo(_line(revisions.cancel(service, study, number), study))


@_of_a_study("resume")
@click.argument("number", type=int)
def resume(service: Service, study: Stored, number: int) -> None:
    """Score whatever the current revision or a trial lacks."""
    click.echo(_line(revisions.resume(service, study, number), study))


@_of_a_study("restore")
@click.argument("number", type=int)
def restore(service: Service, study: Stored, number: int) -> None:
    """Make an old revision or a trial current."""
    _report(service, revisions.restore(service, study, number))


@_of_a_study("compare")
@click.argument("item")
@click.argument("before", type=int)
@click.argument("after", type=int)
def compare(service: Service, study: Stored, item: str, before: int, after: int) -> None:
    """Compare an item's scores in two revisions."""
    _show(comparison.compare(service, study, item, before, after).summary())


@_of_a_study("send-again")
def send_again(service: Service, study: Stored) -> None:
    """Send every result to the study's destinations again, as after an upgrade."""
    click.echo(_line(revisions.send_again(service, study), study))


@_of_a_study("retry")
def retry(service: Service, study: Stored) -> None:
    """Try every failed delivery and other task again now."""
    click.echo(f"Tasks to be tried again: {tasks.retry(service, study)}")


@_of_a_study("import")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
def import_file(service: Service, study: Stored, file: Path) -> None:
    """Add the submissions in a platform's export, a folder or a tidy table."""
    _show(asdict(intake.receive_many(service, study, read_submissions(file, study.definition, note=tell))))


@_of_a_study("export")
@click.option("--level", type=click.Choice(["response", "participant"]), default="response", show_default=True)
@click.option("--wide", is_flag=True, help="One row a participant, with columns such as brick_fluency.")
@click.option("--revision", type=int, help="By default, the current one.")
@click.option("--everyone", is_flag=True, help="Add previews, tests, spam and excluded participants.")
@click.option("--format", type=click.Choice(list(FORMATS)), help="By default, the ending of -o, or else CSV.")
@click.option("-o", "--output", type=OUTPUT, help="Write to this file, not to standard output.")
def export(service: Service, study: Stored, output: Path | None, format: str | None, **choice: Any) -> None:
    """Write a study's scores as a table."""
    chunks = exports.export(service, study, format=format or (format_of(output) if output else "csv"), **choice)
    with writing(output) as file:
        file.writelines(chunks)
    if (revision := revisions.get(service, study, choice["revision"])).state != "done":
        tell(f"{_line(revision, study)}. The column `status` says which rows have no scores.")


@_of_a_study("exclude")
@click.argument("participant")
@click.argument("reason")
def exclude(service: Service, study: Stored, participant: str, reason: str) -> None:
    """Take a participant out of norms, summaries and default exports."""
    participants.exclude(service, study, participant, reason)


@_of_a_study("include")
@click.argument("participant")
def include(service: Service, study: Stored, participant: str) -> None:
    """Restore an excluded participant."""
    participants.restore(service, study, participant)


@_of_a_study("erase-participant")
@click.argument("participant")
@click.confirmation_option(prompt="This cannot be undone. Erase the participant?")
def erase_participant(service: Service, study: Stored, participant: str) -> None:
    """Erase all that the service holds of a participant."""
    erasure.erase_participant(service, study, participant)


@_of_a_study("erase")
@click.confirmation_option(prompt="This cannot be undone. Erase the study and all its answers?")
def erase(service: Service, study: Stored) -> None:
    """Erase a study and all that it holds."""
    erasure.erase_study(service, study)


@_of_a_study("rotate")
@click.argument("key", type=click.Choice(list(studies.KEYS)))
def rotate(service: Service, study: Stored, key: str) -> None:
    """Replace one of a study's keys. The old one stops working at once."""
    _show(studies.keys(studies.rotate(service, study, key)))


@command.command("rotate-admin-token")
def rotate_admin_token() -> None:
    """Replace the admin token that was made on first start, and print the new one."""
    with Service.existing() as service:
        click.echo(service.vault.rotate_admin_token())
