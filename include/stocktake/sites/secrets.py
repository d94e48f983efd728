"""Secrets in site files: `${NAME}` from the environment, `${conn:ID.PART}` from an Airflow connection."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from stocktake.errors import InputError

Secrets = Callable[[str], str | None]  # A reference, without `${}`, to its value.

_REFERENCE = re.compile(r"\$\{([^{}]+)\}")


def from_environment(reference: str) -> str | None:
    return os.environ.get(reference)


def resolve(text: str, secrets: Secrets = from_environment) -> str:
    """Fill in the references. Do so at the moment of use, and never store or log the result."""

    def value(match: re.Match[str]) -> str:
        found = secrets(match[1])
        if found is None:
            where = "an Airflow connection, so it needs Airflow" if match[1].startswith("conn:") else "not set"
            raise InputError(f"the secret {match[0]} cannot be read: it is {where}")
        return found

    return _REFERENCE.sub(value, text)
