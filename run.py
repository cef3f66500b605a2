"""Set up Scorehook in `.venv` beside this file, then start the demo or run the tests. It needs only Python."""

import argparse
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = Path(sysconfig.get_path("scripts", "venv", {"base": str(ENVIRONMENT)}))
# For each task: the extras that it needs, and its command.
TASKS = {
    "demo": ("", ["scorehook", "serve", "--demo"]),
    "test": ("[test]", ["pytest"]),
}


def install(extras: str) -> None:
    """Install the project, unless that was done since its requirements last changed."""
    requirements, stamp = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == requirements:
        return
    print(f"Installing Scorehook in {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
    if not shutil.which("pip", path=SCRIPTS):
        venv.create(ENVIRONMENT, with_pip=True)
    subprocess.run([SCRIPTS / "python", "-m", "pip", "install", "--quiet", "-e", f".{extras}"], cwd=ROOT, check=True)
    stamp.write_bytes(requirements)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Scorehook needs Python 3.11 or newer.")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed on to `scorehook serve` or to pytest")
    arguments = parser.parse_args()
    extras, (program, *command) = TASKS[arguments.task]
    install(extras)
    with subprocess.Popen([SCRIPTS / program, *command, *arguments.options], cwd=ROOT) as child:
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        # Ctrl-C reaches the child too, which is left to shut down in its own time.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return child.wait()


if __name__ == "__main__":
    sys.exit(main())
