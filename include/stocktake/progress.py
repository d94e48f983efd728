"""How library code tells its caller how far it is."""

from __future__ import annotations

import logging

log = logging.getLogger("stocktake")


class Progress:
    """Writes to the log, which suits Airflow. The command line draws bars instead."""

    def start(self, task: str, total: int | None = None) -> None:
        log.info("%s%s", task, "" if total is None else f" ({total})")

    def advance(self, steps: int = 1) -> None:
        """The task that was started last has come this much further."""

    def note(self, message: str) -> None:
        log.info("%s", message)

    def detail(self, message: str) -> None:
        """Say what a step did. The command line leaves this to the run's summary."""
        for line in message.splitlines():
            log.info("%s", line)


LOGGED = Progress()
