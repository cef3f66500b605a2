"""The event subscription by which Qualtrics tells Scorehook of each completed response."""

import secrets
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from urllib3.util import Url, parse_url

from ...scoring.errors import InputError
from .. import addresses, studies
from ..errors import in_words
from ..service import Service
from ..stored import Stored
from .client import SUBSCRIBE, SUBSCRIPTIONS, Client, Missing

PAGES = 100


class Subscription(NamedTuple):
    id: str
    url: str
    calls: int


def receiver_url(service: Service, study: Stored, public_url: str | None = None) -> str:
    """The address for Qualtrics to call, given the one at which the internet reaches the service."""
    base = (public_url or addresses.public_url(service) or "").strip().rstrip("/")
    try:
        url = parse_url(base)
    except ValueError:
        url = Url()
    is_allowed = url.scheme == "https" or (url.scheme == "http" and service.outgoing.allows(url))
    if not url.host or url.query or url.fragment or not is_allowed:
        raise InputError(
            "Qualtrics needs Scorehook's public address, such as https://scores.example.org. "
            "Give it in the dashboard, with --url, or as SCOREHOOK_PUBLIC_URL."
        )
    return base.removesuffix(_path(study)) + _path(study)


def _path(study: Stored) -> str:
    return f"/v1/studies/{quote(study.name, safe='')}/qualtrics"


@in_words
def subscribe(service: Service, study: Stored, public_url: str | None = None) -> Subscription:
    """The study's earlier subscriptions are removed once the new one stands, so this also mends a changed address."""
    url = receiver_url(service, study, public_url)
    client = Client(service, study.definition.qualtrics)
    key = client.settings.shared_key
    if not key:
        key = secrets.token_hex(16)
        settings = client.settings.model_copy(update={"shared_key": key})
        studies.save(service, study.name, study.definition.model_copy(update={"qualtrics": settings}))
    body = {"topics": _topic(client), "publicationUrl": url, "encrypt": False, "sharedKey": key}
    made = client.patiently(lambda: client.result(SUBSCRIBE, "POST", "eventsubscriptions", body=body))
    if not isinstance(made.get("id"), str):
        raise InputError("Qualtrics gave the subscription no id. List the subscriptions to see whether it was made.")
    for earlier in _listed(client, study):
        if earlier.id != made["id"]:
            _remove(client, earlier)
    return Subscription(made["id"], url, 0)


@in_words
def subscriptions(service: Service, study: Stored) -> list[Subscription]:
    return _listed(Client(service, study.definition.qualtrics), study)


@in_words
def unsubscribe(service: Service, study: Stored) -> list[Subscription]:
    client = Client(service, study.definition.qualtrics)
    found = _listed(client, study)
    for subscription in found:
        _remove(client, subscription)
    return found


def _topic(client: Client) -> str:
    return f"surveyengine.completedResponse.{client.survey_id}"


def _listed(client: Client, study: Stored) -> list[Subscription]:
    """Only this study's. The list is the whole brand's, with other people's subscriptions in it."""
    found, query = [], ""
    for _ in range(PAGES):
        page = client.patiently(
            lambda query=query: client.result(SUBSCRIPTIONS, "GET", "eventsubscriptions", query=query)
        )
        found += [
            Subscription(str(element.get("id", "")), url, element.get("successfulCalls") or 0)
            for element in page.get("elements") or []
            if str(element.get("topics")).endswith(_topic(client))
            and (url := str(element.get("publicationUrl"))).endswith(_path(study))
        ]
        # Only the query of the next page's address is used, so that the token goes to no other host.
        if not (query := str(page.get("nextPage") or "").partition("?")[2]):
            break
    return found


def _remove(client: Client, subscription: Subscription) -> None:
    with suppress(Missing):
        client.patiently(lambda: client.result(SUBSCRIBE, "DELETE", "eventsubscriptions", subscription.id))
