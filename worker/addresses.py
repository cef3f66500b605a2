"""The address at which the world reaches the service."""

from urllib.parse import urlsplit

from ..scoring import InputError
from .errors import in_words
from .memos import recall, remember
from .service import Service
from .stored import Stored

_MEMO = "public_url"


def public_url(service: Service) -> str | None:
    """The one given on the dashboard, else the setting."""
    with service.store.read() as conn:
        return recall(conn, _MEMO) or (service.settings.public_url or "").rstrip("/") or None


def set_public_url(service: Service, address: str) -> None:
    """People paste a bare host, or the address of the page that they are on."""
    if address := address.strip():
        address = service.outgoing.check(address if "://" in address else f"https://{address}").url
        parts = urlsplit(address)
        address = f"{parts.scheme}://{parts.netloc}{(parts.path + '/').split('/dashboard/')[0].split('/v1/')[0]}"
    with service.store.write() as conn:
        remember(conn, _MEMO, address.rstrip("/"))


@in_words
def try_public_url(service: Service, study: Stored, address: str) -> None:
    """Call the study's receiver from outside, with its key and no submission. Only this service knows the key."""
    headers = {"Authorization": f"Bearer {study.submit_key}", "Content-Type": "application/json"}
    reply = service.outgoing.request(
        "POST", f"{address}/v1/studies/{study.name}/submissions", headers=headers, body=b"{}"
    )
    if reply.status != 422 or b"answers" not in reply.body:
        raise InputError(
            f"{address} answered {reply.status}, and is not this Scorehook. If it is a tunnel, has its address changed?"
        )
