"""The entry point: runs a command, and turns every expected failure into a message."""

import importlib
import os
import signal
import sys
import warnings
from typing import Any, NoReturn

from .arguments import make_parser
from .terminal import report

EXIT_ERROR, EXIT_INTERRUPTED, EXIT_PIPE_CLOSED = 1, 130, 141


def run(argv: list[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    args = make_parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            # Imported late, so that --help does not wait for spaCy and torch.
            status = importlib.import_module(f".{args.command}", __package__).run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Python flushes standard output once more at exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_PIPE_CLOSED
    except KeyboardInterrupt:
        report("Interrupted.")
        return EXIT_INTERRUPTED
    except (ValueError, OSError) as error:
        report(f"Error: {error}")
        return EXIT_ERROR


def main() -> NoReturn:
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # Unwind on `kill` too, so that a half-written output is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(run())


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    report(f"Warning: {message}")
