"""Replace a file or folder only with a complete one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the target's place if the block succeeds."""
    target = target.resolve()  # write through a link, and leave the link
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.new", dir=target.parent) as scratch:
        fresh = Path(scratch) / target.name
        yield fresh
        if fresh.is_file():
            with fresh.open("r+b") as file:
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, fresh)
        elif target.is_dir():
            # No rename replaces a folder, so the old one steps aside until the new one is in.
            shutil.rmtree(_aside(target), ignore_errors=True)
            target.rename(_aside(target))
        fresh.replace(target)
        shutil.rmtree(_aside(target), ignore_errors=True)


def recover(target: Path) -> None:
    """Undo what a process that was killed inside `replacing` left behind."""
    if _aside(target).exists() and not target.exists():
        _aside(target).rename(target)
    for scratch in target.parent.glob(f".{target.name}.new*"):
        shutil.rmtree(scratch)


def _aside(target: Path) -> Path:
    return target.with_name(f".{target.name}.old")
