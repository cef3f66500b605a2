"""Every call that the service makes. It goes to a public address over HTTPS, or to a host that the operator allows.

The address is checked as the socket opens, and the socket opens to the address that was checked, so a name cannot
resolve one way for the check and another for the call. No redirect is followed and no proxy is used.
"""

import json
import re
import socket
import ssl
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from ipaddress import IPv4Address, ip_address, ip_network
from typing import Any

import certifi
import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, InvalidHeader, LocationParseError, SSLError
from urllib3.util import Url, parse_url
from urllib3.util.connection import create_connection

from ..scoring.errors import InputError
from .errors import Hold, Retry

_IPV6_IN_USE = ip_network("2000::/3")
_HOLDS_IPV4 = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"))
# Some versions of `ipaddress` call these global: protocol assignments, tunnels, and one cloud's host agent.
_NOT_PUBLIC = [ip_network(block) for block in ("192.0.0.0/24", "168.63.129.16/32", "2001::/23", "2002::/16")]


class Unreachable(Retry):
    pass


class Forbidden(Hold):
    pass


def is_public(text: str) -> bool:
    address = ip_address(text)
    if any(address in block for block in _HOLDS_IPV4):
        address = IPv4Address(int(address) & 0xFFFF_FFFF)
    if address.is_multicast or any(address in block for block in _NOT_PUBLIC):
        return False
    return address.is_global and (address.version == 4 or address in _IPV6_IN_USE)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes = field(repr=False)

    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def retry_after(self) -> float | None:
        with suppress(KeyError, InvalidHeader, OverflowError, ValueError):
            return urllib3.Retry().parse_retry_after(self.headers["Retry-After"])
        return None


@dataclass
class _Call:
    """A socket's time-out starts again with each byte, so a timer ends a reply that drips."""

    allowed: bool
    deadline: float
    expired: bool = False
    timer: threading.Timer | None = None

    def watch(self, sock: socket.socket) -> None:
        def cut() -> None:
            self.expired = True
            with suppress(OSError):
                socket.socket.shutdown(sock, socket.SHUT_RDWR)

        self.timer = threading.Timer(self.deadline - time.monotonic(), cut)
        self.timer.daemon = True
        self.timer.start()


_call: ContextVar[_Call] = ContextVar("call")


class _Checked(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        call = _call.get()
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)]
        if not call.allowed and not all(map(is_public, addresses)):
            raise Forbidden(_not_public(self.host))
        for address in addresses[:-1]:
            with suppress(OSError):
                return self._open(address, (call.deadline - time.monotonic()) / len(addresses))
        return self._open(addresses[-1], call.deadline - time.monotonic())

    def _open(self, address: str, seconds: float) -> socket.socket:
        sock = create_connection((address, self.port), max(seconds, 0.01), socket_options=self.socket_options)
        sock.settimeout(max(_call.get().deadline - time.monotonic(), 0.01))
        return sock

    def getresponse(self) -> urllib3.HTTPResponse:  # pyright: ignore[reportIncompatibleMethodOverride]
        _call.get().watch(self.sock)
        return super().getresponse()


class _CheckedTls(_Checked, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Checked  # pyright: ignore[reportAssignmentType]


class _TlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _CheckedTls  # pyright: ignore[reportAssignmentType]

    def __init__(self, *where: Any, **options: Any) -> None:
        super().__init__(*where, **options | {"ssl_context": _trust()})


@cache
def _trust() -> ssl.SSLContext:
    """The system's authorities, which may include an institution's own, and certifi's, for a Python that has none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _not_public(host: str | None) -> str:
    return f"{host} is not a public address. To call it all the same, add it to SCOREHOOK_ALLOW_HOSTS"


class Outgoing:
    def __init__(self, allow_hosts: Sequence[str]) -> None:
        self._allowed = {host.lower() for host in allow_hosts}
        self._pools = urllib3.PoolManager(num_pools=50, maxsize=8)
        self._pools.pool_classes_by_scheme = {"http": _Pool, "https": _TlsPool}  # pyright: ignore[reportAttributeAccessIssue]
        self._agent = {"User-Agent": f"Scorehook/{version('scorehook')}"}

    def allows(self, url: Url) -> bool:
        host, port = url.host or "", url.port or (443 if url.scheme == "https" else 80)
        return not self._allowed.isdisjoint([host, host.strip("[]"), f"{host}:{port}"])

    def check(self, address: str) -> Url:
        """Refuse what can be refused without looking the name up."""
        try:
            url = parse_url(address)
        except (LocationParseError, UnicodeError):
            url = Url()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("the address must look like https://lab.example.org/scores")
        if url.auth:
            raise InputError("the address must not hold a user name or password")
        if not self.allows(url):
            host = url.host.strip("[]").rstrip(".")
            try:
                private = not is_public(host)
            except ValueError:
                # A name with no dot is local, and one that ends in a number is an address in disguise.
                private = bool(re.fullmatch(r"[^.]*|.*\.(localhost|local|internal|\d+|0x[\da-f]*)", host))
            if private:
                raise InputError(_not_public(url.host))
            if url.scheme != "https":
                raise InputError(f"the address must start with https://, unless {url.host} is in SCOREHOOK_ALLOW_HOSTS")
        return url

    def request(
        self,
        method: str,
        address: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        timeout: float = 15,
        limit: int | None = 10_000_000,
    ) -> Reply:
        """`timeout` is for the whole call. `limit` is the most bytes to take, or None where only the status matters."""
        try:
            url = self.check(address)
        except InputError as error:
            raise Forbidden(str(error)) from None
        call = _Call(self.allows(url), time.monotonic() + timeout)
        _call.set(call)
        response = None
        try:
            response = self._pools.request(
                method,
                address,
                headers=self._agent | dict(headers or {}),
                body=body,
                timeout=timeout,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            if limit is None:
                # Reading a short reply to its end keeps the connection for the next call.
                with suppress(HTTPError, OSError):
                    response.read(10_000, decode_content=False)
                return Reply(response.status, response.headers, b"")
            content = response.read(limit + 1)
            if call.expired:
                raise TimeoutError
            if len(content) > limit:
                raise Unreachable(f"{url.host} sent a reply of more than {limit:,} bytes")
            return Reply(response.status, response.headers, content)
        except (HTTPError, OSError, UnicodeError) as error:
            # The libraries' own messages quote the address, whose path or query may hold a key.
            if call.expired or time.monotonic() >= call.deadline:
                raise Unreachable(f"{url.host} did not answer within {timeout:g} seconds") from None
            if isinstance(error, SSLError):
                raise Unreachable(f"{url.host} has no valid certificate, or does not speak HTTPS") from None
            raise Unreachable(f"{url.host} could not be reached: is its name right, and is it running?") from None
        finally:
            if call.timer:
                call.timer.cancel()
            if response is not None and response.connection:
                response.close()
                response.release_conn()

    def close(self) -> None:
        self._pools.clear()
