"""The `idrscan` command: argument parsing, exit statuses and process set-up.

Each subcommand is a module with `add_arguments` and `run`. It imports the library inside `run`,
which keeps `--help` fast.
"""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from types import FrameType
from typing import NoReturn

from idrscan.cli.messages import log_to_stderr
from idrscan.errors import IdrscanError, UsageError
from idrscan.version import __version__

logger = logging.getLogger(__name__)

_COMMANDS = (
    "predict",
    "plot",
    "report",
    "compare",
    "evaluate",
    "features",
    "train",
    "cross-validate",
    "sweep",
    "models",
)
_EXAMPLES = """\
examples:
  idrscan predict proteins.fasta
  idrscan predict --sequence MEEPQSDPSVEPPLSQETFSDLWKLLPEN
  idrscan predict --help
"""
_SIGNAL_STATUS_OFFSET = 128
# Above the number of objects that the imports create, and that the batches in flight hold.
_PREDICT_GC_THRESHOLD = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments` (default: `sys.argv`), and return its exit status.

    The status is 0 on success, 1 for invalid input or a failure, and 2 for a usage error.
    """
    options = _parse_arguments(sys.argv[1:] if arguments is None else arguments)
    with log_to_stderr():
        try:
            status: int = options.run(options)
            sys.stdout.flush()
            return status
        except BrokenPipeError:
            return 0
        except (IdrscanError, OSError) as error:
            _flush_stdout()
            logger.error("error: %s", error)
            return 2 if isinstance(error, UsageError) else 1


def run() -> NoReturn:
    """Run `main` as the process's entry point, and exit with its status."""
    # OpenBLAS would start a thread for each core, and no command uses them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Other commands keep the default: a figure is a reference cycle that holds large buffers.
    if sys.argv[1:2] == ["predict"]:
        gc.set_threshold(_PREDICT_GC_THRESHOLD)
    signal.signal(signal.SIGTERM, _exit_on_signal)
    _reserve_closed_streams()
    try:
        status = main()
    except KeyboardInterrupt:
        with log_to_stderr():
            logger.error("interrupted")
        status = _SIGNAL_STATUS_OFFSET + signal.SIGINT
    else:
        _flush_stdout()
    # Discard unwritten buffered output, or the interpreter reports the write error again at exit.
    null_descriptor = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_descriptor, sys.stdout.fileno())
    try:
        sys.stderr.flush()
    except OSError:
        os.dup2(null_descriptor, sys.stderr.fileno())
    # Skip the garbage collections at exit. Unlike os._exit, this still runs atexit handlers.
    gc.freeze()
    sys.exit(status)


def _parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    """Parse `arguments`, importing only the selected subcommand's module if there is one."""
    parser = argparse.ArgumentParser(
        prog="idrscan",
        description="Find the intrinsically disordered regions of proteins from sequence.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"idrscan {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if arguments and arguments[0] in _COMMANDS:
        # Only a parser without subparsers accepts input files between the options.
        return _add_command(subparsers, arguments[0]).parse_intermixed_args(arguments[1:])
    for name in _COMMANDS:
        _add_command(subparsers, name)
    return parser.parse_args(arguments)


def _add_command(
    subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str
) -> argparse.ArgumentParser:
    """Add the parser of the subcommand `name`, with its module's docstring as the help text."""
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    summary, _, examples = (module.__doc__ or "").partition("\n\n")
    parser = subparsers.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def _flush_stdout() -> None:
    with suppress(OSError):
        sys.stdout.flush()


def _exit_on_signal(signal_number: int, _frame: FrameType | None) -> NoReturn:
    """Raise SystemExit for `signal_number`, so that context managers remove temporary files."""
    sys.exit(_SIGNAL_STATUS_OFFSET + signal_number)


def _reserve_closed_streams() -> None:
    """Open the null device on each closed standard descriptor, so that no output file reuses it.

    Standard input is opened write-only and standard output read-only, so that using them still
    fails with EBADF. Messages to a closed standard error are discarded.
    """
    # `os.open` returns the lowest free descriptor, so the order matters.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), "r")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="backslashreplace")
