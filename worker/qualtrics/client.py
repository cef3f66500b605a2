"""Qualtrics' API for one survey: signed in, under its rate limits, and with each refusal put in words."""

import json
import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from urllib3 import make_headers

from ...scoring.digest import digest
from ...scoring.platforms.survey import Survey
from ...scoring.study import Qualtrics
from ..errors import GiveUp, Hold, Later, Retry
from ..outgoing import Reply, Unreachable
from ..service import Service

T = TypeVar("T")

MINUTE = 60.0
# A minute's calls are spread over slices, each taking nine tenths of its share. Any minute then stays under the limit,
# wherever it starts.
SLICES = 12
# Seconds between the tries of a call that someone is waiting for.
PAUSES = (0.5, 1, 2, 4, 8)

_RESPONSE_ID = re.compile(r"R_[A-Za-z0-9_-]{1,60}")
_HOST = re.compile(r"[a-z0-9][a-z0-9.-]{0,100}\.qualtrics\.com")
_CHECK_URL = "Check that `base_url` holds the Datacenter ID shown under Account Settings, Qualtrics IDs."
_bearers: dict[str, tuple[str, float]] = {}


class Endpoint(NamedTuple):
    """Calls that share a rate limit. Where Qualtrics' is unknown, these keep the sum under the brand's 3,000."""

    doing: str
    scope: str
    per_minute: int


ACCOUNT = Endpoint("read the account", "read:users", 60)
DEFINITION = Endpoint("read the survey", "read:surveys", 120)
RESPONSE = Endpoint("read a response", "read:survey_responses", 240)
UPDATE = Endpoint("edit responses", "write:survey_responses", 1_200)
EXPORT = Endpoint("export responses", "read:survey_responses", 100)
BATCH = Endpoint("edit responses in a batch", "write:survey_responses", 30)
BATCH_PROGRESS = Endpoint("follow a batch", "write:survey_responses", 300)
EXPORT_PROGRESS = Endpoint("follow an export", "read:survey_responses", 300)
SUBSCRIPTIONS = Endpoint("list event subscriptions", "read:subscriptions", 60)
SUBSCRIBE = Endpoint("change event subscriptions", "write:subscriptions", 60)


class Missing(GiveUp):
    """404, or 202 for a response that is not ready."""


class Refused(GiveUp):
    """Qualtrics found fault with the request itself."""


class Denied(Hold):
    """The credentials are good, but not for this."""


def is_response_id(text: Any) -> bool:
    return isinstance(text, str) and bool(_RESPONSE_ID.fullmatch(text))


def pause(age: float) -> float:
    """Seconds until the next look at a job of this age."""
    return min(max(age / 4, PAUSES[0]), MINUTE / 2)


def can_call(settings: Qualtrics | None) -> bool:
    return bool(settings and (settings.api_token or settings.client_id))


class Client:
    def __init__(self, service: Service, settings: Qualtrics | None) -> None:
        if not settings or not can_call(settings):
            raise Hold(
                "Scorehook cannot call Qualtrics. Give the study's Qualtrics settings `base_url`, `survey_id` and "
                "`api_token` (or `client_id` and `client_secret`)."
            )
        self.service, self.settings, self.survey_id = service, settings, settings.survey_id
        # The address that Qualtrics has named as the account's own, if this is not it.
        self.better_url: str | None = None

    def result(self, endpoint: Endpoint, method: str, *path: str, body: Any = None, query: str = "") -> dict[str, Any]:
        reply = self.call(endpoint, method, *path, body=body, query=query)
        if "meta" not in (document := _document(reply)) and "result" not in document:
            raise Hold(f"{self.settings.base_url} did not answer as Qualtrics' API does. {_CHECK_URL}")
        return _object(document.get("result"))

    def call(
        self, endpoint: Endpoint, method: str, *path: str, body: Any = None, query: str = "", **limits: Any
    ) -> Reply:
        """Each part of `path` stays one segment, whatever it holds. An empty one could mean "all of them"."""
        if not all(part.strip(".") for part in path):
            raise Refused(f"Cannot {endpoint.doing} without its id.")
        url = f"{self.settings.base_url}/API/v3/{'/'.join(quote(part, safe='') for part in path)}"
        url += f"?{query}" if query else ""
        content = None if body is None else json.dumps(body).encode()

        def send(*, renew: bool) -> Reply:
            headers = self._credentials(endpoint, renew) | ({"Content-Type": "application/json"} if content else {})
            self._take_turn(endpoint)
            return self._request(method, url, headers, content, **limits)

        reply = send(renew=False)
        if reply.status == 401 and not self.settings.api_token:
            reply = send(renew=True)
        self._judge(endpoint, reply)
        return reply

    def survey(self) -> Survey:
        return Survey.from_definition(self.result(DEFINITION, "GET", "survey-definitions", self.survey_id))

    def patiently(self, action: Callable[[], T]) -> T:
        """Try again here and now, for a step that the queue's own retry would have to start over."""
        for pause in PAUSES:
            try:
                return action()
            except Retry as error:
                if (error.after or 0) > MINUTE:
                    raise
                self.sleep(max(pause, error.after or 0))
        return action()

    def sleep(self, seconds: float) -> None:
        if self.service.stopping.wait(seconds):
            raise Later(0)

    def _take_turn(self, endpoint: Endpoint) -> None:
        # The limits belong to the brand, which studies may share and the host is the only sign of.
        key = f"qualtrics:{digest(self.settings.base_url, endpoint.doing)}"
        self.sleep(0)
        while wait := self.service.signals.limit(key, int(0.9 * endpoint.per_minute / SLICES), MINUTE / SLICES):
            self.sleep(wait)

    def _request(self, method: str, url: str, headers: dict[str, str], body: bytes | None, **limits: Any) -> Reply:
        try:
            reply = self.service.outgoing.request(method, url, headers=headers, body=body, **limits)
        except Unreachable as error:
            raise Retry(f"{str(error).rstrip('.')}. If this lasts: {_CHECK_URL}") from None
        if reply.status in (408, 429) or reply.status >= 500:
            cause = "asked for fewer calls" if reply.status == 429 else "had a fault"
            raise Retry(f"Qualtrics {cause} (HTTP {reply.status}).", reply.retry_after)
        return reply

    def _credentials(self, endpoint: Endpoint, renew: bool) -> dict[str, str]:
        settings = self.settings
        if settings.api_token:
            return {"X-API-TOKEN": settings.api_token}
        name = digest(settings.base_url, settings.client_id, settings.client_secret, endpoint.scope)
        if renew or _bearers.get(name, ("", 0))[1] <= time.monotonic():
            _bearers[name] = self._sign_in(endpoint)
        return {"Authorization": f"Bearer {_bearers[name][0]}"}

    def _sign_in(self, endpoint: Endpoint) -> tuple[str, float]:
        """Ask for the one scope needed. A client that was given `manage:all` alone must ask for that."""
        basic = make_headers(basic_auth=f"{self.settings.client_id}:{self.settings.client_secret}")["authorization"]
        headers = {"Authorization": basic, "Content-Type": "application/x-www-form-urlencoded"}
        for scope in (endpoint.scope, "manage:all"):
            form = urlencode({"grant_type": "client_credentials", "scope": scope}).encode()
            grant = _document(self._request("POST", f"{self.settings.base_url}/oauth2/token", headers, form))
            if isinstance(token := grant.get("access_token"), str):
                seconds = grant.get("expires_in")
                return token, time.monotonic() + 0.9 * (seconds if isinstance(seconds, int | float) else MINUTE)
            if grant.get("error") != "invalid_scope":
                raise Hold(
                    "Qualtrics refused the OAuth client. Copy `client_id` and `client_secret` again from Account "
                    f"Settings, Qualtrics IDs, OAuth Client Manager. If they are right: {_CHECK_URL}"
                )
        raise Denied(f"To {endpoint.doing}, the OAuth client needs the scope `{endpoint.scope}`. Add it in Qualtrics.")

    def _judge(self, endpoint: Endpoint, reply: Reply) -> None:
        meta = _object(_document(reply).get("meta"))
        if (host := _HOST.search(str(meta.get("notice")))) and f"https://{host[0]}" != self.settings.base_url:
            self.better_url = f"https://{host[0]}"
        if reply.status == 404 or (reply.status == 202 and endpoint is RESPONSE):
            raise Missing(f"Qualtrics could not {endpoint.doing}: it was not found. Check `survey_id`. {_CHECK_URL}")
        if 200 <= reply.status < 300:
            return
        if reply.status == 401:
            raise Hold(
                "Qualtrics refused the token. Copy `api_token` again from Account Settings, Qualtrics IDs. "
                f"If it is right: {self.advice()}"
            )
        if reply.status == 403 and endpoint in (SUBSCRIBE, SUBSCRIPTIONS):
            raise Denied("Only a brand administrator may use event subscriptions. Use a Workflows task instead.")
        if reply.status == 403:
            raise Denied(
                f"This Qualtrics account may not {endpoint.doing}. Use the token of the survey's owner, and ask your "
                "brand administrator for the permissions Access API and Edit Survey Responses."
            )
        if reply.status < 400:
            raise Hold(f"{self.settings.base_url} redirects elsewhere. {self.advice()}")
        said = str(_object(meta.get("error")).get("errorMessage", "no reason given"))
        for secret in filter(None, (self.settings.api_token, self.settings.client_secret, self.settings.shared_key)):
            said = said.replace(secret, "…")
        raise Refused(f"Qualtrics would not {endpoint.doing} (HTTP {reply.status}): {said[:200]}")

    def advice(self) -> str:
        if self.better_url:
            return f"The account is in another data centre: change `base_url` to {self.better_url}."
        return _CHECK_URL


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _document(reply: Reply) -> dict[str, Any]:
    try:
        return _object(reply.json())
    except (ValueError, RecursionError):
        return {}
