"""How a service process starts and ends."""

import ctypes
import platform
import signal
import sys
import threading
import time

from . import logs

# A thread that wants the interpreter waits this long for it. The default of 5 ms is paid again after every query.
SWITCH_SECONDS = 0.0005
# glibc gives threads heaps of their own, which each keep what was freed.
M_ARENA_MAX = -8


def begin() -> threading.Event:
    """Set the process up. The event is set by SIGTERM or Ctrl-C, and a second Ctrl-C ends it at once."""
    logs.configure()
    sys.setswitchinterval(SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    asked = threading.Event()

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL if number == signal.SIGINT else signal.SIG_IGN)
        asked.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return asked


def wait_for(asked: threading.Event) -> None:
    """On Windows, Ctrl-C interrupts a sleep but not a wait for an event."""
    while not asked.is_set():
        time.sleep(0.25)
