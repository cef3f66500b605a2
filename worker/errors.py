"""What can go wrong with a request or a task. Every message may be shown, so none holds a secret or an answer."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from ..scoring.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")


class NotFound(InputError):
    pass


class Conflict(InputError):
    pass


class Erased(Conflict):
    pass


class TooLarge(InputError):
    pass


class Retry(Exception):
    """Try the task again with back-off, and no sooner than `after` seconds."""

    def __init__(self, message: str, after: float | None = None) -> None:
        super().__init__(message)
        self.after = after or 0.0


class Later(Exception):
    """Nothing failed, but the task's turn comes in `seconds`. `why` is for a cause that the researcher should see."""

    def __init__(self, seconds: float, why: str = "") -> None:
        super().__init__(why)
        self.seconds = seconds


class Hold(Exception):
    """The task cannot succeed until the study or the settings are mended."""


class GiveUp(Exception):
    """The task waits for a retry by hand."""


def in_words(function: Callable[P, T]) -> Callable[P, T]:
    """What would tell the queue to wait or give up tells a person, as an InputError."""

    @wraps(function)
    def wrapped(*args: P.args, **options: P.kwargs) -> T:
        try:
            return function(*args, **options)
        except (Retry, Hold, GiveUp) as error:
            raise InputError(str(error)) from None
        except Later:
            raise InputError("Scorehook is stopping. Try again once it has started.") from None

    return wrapped
