"""`stocktake rules list|show|diff|pin|unpin|rollback SITE`"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from stocktake.cli._common import add_home
from stocktake.errors import InputError

if TYPE_CHECKING:
    from stocktake.pipeline.rulebook import Rulebook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, action, versions, summary in (
        ("list", _list, [], "every version, oldest first"),
        ("show", _show, ["version"], "a version's rule file (default: the current one)"),
        ("diff", _diff, ["old", "new"], "what differs (default: the current version against the one it replaced)"),
        ("pin", _pin, ["version"], "keep a version (default: the current one), with no repair"),
        ("unpin", _unpin, [], "let repair replace the rules again"),
        ("rollback", _roll_back, ["version"], "go back to a version (default: the one before), for good"),
    ):
        command = actions.add_parser(name, help=summary, description=summary)
        command.add_argument("site", metavar="SITE")
        for version in versions:
            command.add_argument(version, nargs="?", metavar=version.upper(), help="a version, or its first characters")
        add_home(command)
        command.set_defaults(action=action)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.pipeline.rulebook import Rulebook
    from stocktake.pipeline.sites import find_site
    from stocktake.storage import open_store

    store = open_store(arguments.home)
    name = find_site(store, arguments.site).name
    rulebook = Rulebook(store, name)
    if not rulebook.ledger().versions:
        raise InputError(f"{name} has no rules yet; run it first")
    print(arguments.action(rulebook, arguments))
    return 0


def _chosen(rulebook: Rulebook, prefix: str | None) -> str:
    ledger = rulebook.ledger()
    return rulebook.resolve(prefix) if prefix else ledger.current or ledger.versions[-1].version


def _list(rulebook: Rulebook, _: argparse.Namespace) -> str:
    ledger = rulebook.ledger()
    states = dict.fromkeys(ledger.rejected, "rejected") | {ledger.current: "pinned" if ledger.pinned else "current"}
    rows = [("version", "learnt on", "state", "why")]
    rows += [(v.version, v.day, states.get(v.version, ""), v.reason.partition(";")[0]) for v in ledger.versions]
    return "\n".join("{:12}  {:10}  {:8}  {}".format(*row) for row in rows)


def _show(rulebook: Rulebook, arguments: argparse.Namespace) -> str:
    from stocktake.rules.file import dump_rules

    return dump_rules(rulebook.load(_chosen(rulebook, arguments.version))).rstrip()


def _diff(rulebook: Rulebook, arguments: argparse.Namespace) -> str:
    from stocktake.report.wording import diff_lines

    new = _chosen(rulebook, arguments.new)
    old = rulebook.resolve(arguments.old) if arguments.old else rulebook.ledger().replaced_by(new)
    if not old:
        return f"{new} replaced no other version, so there is nothing to compare it with."
    return "\n".join(diff_lines(rulebook.load(old), rulebook.load(new), old, new)) or f"{old} and {new} are alike."


def _pin(rulebook: Rulebook, arguments: argparse.Namespace) -> str:
    rulebook.pin(version := _chosen(rulebook, arguments.version))
    return f"Pinned {version}. If the shop changes, its runs will fail rather than repair themselves."


def _unpin(rulebook: Rulebook, _: argparse.Namespace) -> str:
    rulebook.pin(None)
    return "Unpinned. Repair may replace the rules again."


def _roll_back(rulebook: Rulebook, arguments: argparse.Namespace) -> str:
    version = rulebook.roll_back(rulebook.resolve(arguments.version) if arguments.version else None)
    return f"{version} is current from the next run. Repair will not return to the version that it replaces."
