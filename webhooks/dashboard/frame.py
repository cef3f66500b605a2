"""What every page shares: the sign-in, the guard on forms, the security headers, rendering and errors."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import jinja2
from flask import Blueprint, Response, current_app, g, redirect, request, url_for
from werkzeug.exceptions import Forbidden, HTTPException, NotFound

from ...scoring import InputError
from ...scoring.platforms.values import storable
from ...worker import demo, limits, revisions
from ...worker.reports import attention
from ...worker.stored import Stored
from .. import errors
from ..access import service
from . import wording
from .cookies import NOTICE, SESSION, is_own_form

blueprint = Blueprint("dashboard", __name__, url_prefix="/dashboard", static_folder="static")

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
OPEN = ("scorehook.dashboard.static", "scorehook.dashboard.sign_in")
NOTICE_CHARACTERS = 600
FORM_FIELDS = 20_000


def link(endpoint: str, **values: Any) -> str:
    """The address of a page, in the study that this request is about. Empty values are left out."""
    endpoint, about = f"scorehook.dashboard.{endpoint}", request.view_args or {}
    if "name" in about and current_app.url_map.is_endpoint_expecting(endpoint, "name"):
        values.setdefault("name", about["name"])
    given: dict[str, Any] = {k: storable(v) if isinstance(v, str) else v for k, v in values.items() if v != ""}
    return url_for(endpoint, **given)


# Its own, so that a host app's templates and filters cannot meet ours.
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= wording.FILTERS
_templates.globals |= {"link": link, "words": wording, "request": request, "g": g}  # pyright: ignore[reportAttributeAccessIssue]


def page(template: str, study: Stored | None = None, /, *, error: str = "", status: int = 0, **values: Any) -> Response:
    """`error` is what was wrong with the form that the page shows again."""
    # Our script's fetches show only parts of a page, so a notice waits for the next whole one.
    notice = None if "X-Scorehook-Script" in request.headers else NOTICE.read()
    values |= {"study": study, "error": error, "notice": notice}
    if study:
        values["revision"] = revisions.get(service(), study)
        values["backlog"] = attention.backlog(service(), study)
        values["is_demo"] = demo.is_demo(service(), study)
    html = _templates.get_template(f"{template}.html").render(values)
    response = Response(storable(html), status or (422 if error else 200))
    if notice:
        NOTICE.write(response, None)
    return response


def go(address: str, notice: str = "", tone: str = "good") -> Response:
    """End an action: on to a page, which says what was done."""
    response = current_app.make_response(redirect(address, 303))
    if notice:
        NOTICE.write(response, [tone, storable(notice[:NOTICE_CHARACTERS])])
    return response


def own_page(address: str | None) -> str | None:
    """The path and query of an address, if it is one of these pages. Nobody is ever sent to another site."""
    try:
        parts = urlsplit(address or "")
    except ValueError:
        return None
    return f"{parts.path}?{parts.query}".rstrip("?") if parts.path.startswith(link("home")) else None


def back(notice: str, tone: str = "good") -> Response:
    return go(own_page(request.referrer) or link("home"), notice, tone)


def whole(name: str, default: int = 0) -> int:
    """A number from the query or the form."""
    found = request.values.get(name, default, type=int)
    return found if 0 <= found < 2**62 else default


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


@blueprint.before_request
def _guard() -> Response | None:
    if request.endpoint in OPEN:
        return None
    g.csrf = SESSION.read()
    if not g.csrf:
        wanted = request.script_root + request.full_path.rstrip("?") if request.method == "GET" else ""
        return go(link("sign_in", next=wanted))
    if request.method == "POST":
        request.max_content_length, request.max_form_parts = limits.UPLOAD_BYTES, FORM_FIELDS
        if not is_own_form(g.csrf):
            raise Forbidden("This form is from an earlier sign-in or another site. Reload its page and try again.")
    return None


@blueprint.after_request
def _protect(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint == "scorehook.dashboard.static" and request.path.endswith(".js"):
        # Python takes types from Windows' registry, where this is often text/plain, which a browser will not run.
        response.mimetype = "text/javascript"
    return response


@blueprint.errorhandler(Exception)
def _explain(error: Exception) -> Response:
    status, message = errors.describe(error)
    is_button = request.method == "POST" and "X-Scorehook-Script" not in request.headers
    if isinstance(error, InputError) and is_button and own_page(request.referrer):
        return back(message, "bad")
    # Drawn without the store, which may be what failed.
    html = _templates.get_template("error.html").render(study=None, error="", notice=None, code=status, message=message)
    response = Response(storable(html), status)
    if isinstance(error, HTTPException):
        response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


@blueprint.get("/<path:_>")
def missing(_: str) -> Response:
    raise NotFound("There is no page at this address.")
