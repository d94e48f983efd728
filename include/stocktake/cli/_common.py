"""Options, progress bars and output files that the commands share."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from stocktake.errors import InputError
from stocktake.progress import Progress

if TYPE_CHECKING:
    import rich.progress


def add_home(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--home",
        metavar="DIR",
        help="where all is kept: a folder or s3:// URL (default: $STOCKTAKE_HOME or .stocktake)",
    )


def add_alerts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--alerts", metavar="FILE", type=Path, help="default: $STOCKTAKE_ALERTS, or alerts.yaml beside the sites folder"
    )


def alerts_file(arguments: argparse.Namespace) -> Path | None:
    from stocktake.alerts.file import default_alerts_file
    from stocktake.sites.files import default_sites_folder

    return arguments.alerts or default_alerts_file(default_sites_folder())


def port(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def day(text: str) -> date:
    """An argparse type."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a day; write it as YYYY-MM-DD") from None


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


@contextmanager
def output_file(path: str | Path) -> Iterator[Path]:
    """A path to write to. The user's file is replaced only once the new one is whole."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder; name a file")
    if target.is_symlink() or (target.exists() and not target.is_file()):  # Such as /dev/stdout.
        yield target
        return
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class _Lines(Progress):
    def start(self, task: str, total: int | None = None) -> None:
        self.note(task if total is None else f"{task} ({total})")

    def note(self, message: str) -> None:
        print(message, file=sys.stderr)


class _Bars(Progress):
    def __init__(self, bars: rich.progress.Progress) -> None:
        self._bars = bars

    def start(self, task: str, total: int | None = None) -> None:
        for finished in self._bars.tasks[-1:]:
            self._bars.update(finished.id, total=finished.completed)
        self._bars.add_task(task, total=total)

    def advance(self, steps: int = 1) -> None:
        for current in self._bars.task_ids[-1:]:
            self._bars.advance(current, steps)

    def note(self, message: str) -> None:
        self._bars.console.print(message, markup=False, highlight=False)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars on a terminal, plain lines elsewhere; both on standard error."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    import rich.console
    import rich.progress as bars

    label = bars.TextColumn("{task.description}", markup=False)
    columns = (label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=rich.console.Console(stderr=True)) as display:
        yield _Bars(display)
