"""Errors whose message is meant for the user."""


class StocktakeError(Exception):
    """The work could not be done. The command line exits with 1."""

    exit_status = 1


class InputError(StocktakeError):
    """A file, argument or setting is wrong. The command line exits with 2."""

    exit_status = 2


class PageError(StocktakeError):
    """One page cannot be used. It is counted and reported, and never fails a run."""
