"""Chromium runs shops' scripts, so it gets its sandbox where it can have one, and none of our secrets."""

import os
import tempfile
from pathlib import Path

import psutil
import pytest

from stocktake.browser.chromium import Chromium, find_chromium
from stocktake.browser.render import Renderer
from stocktake.html.document import Document

NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups"


@pytest.fixture
def started(monkeypatch):
    """Starts the browser as an ordinary user, after these lines of shell. Gives its switches and environment."""
    with tempfile.TemporaryDirectory() as name:
        folder, real, user = Path(name), find_chromium(), NOBODY if os.geteuid() == 0 else ""
        folder.chmod(0o777)
        monkeypatch.setattr(os, "geteuid", lambda: 1000)
        monkeypatch.setattr(Chromium, "has_sandbox", None)
        monkeypatch.setenv("STOCKTAKE_CHROMIUM", str(script := folder / "browser"))
        monkeypatch.setenv("AIRFLOW__CORE__FERNET_KEY", "a secret")

        def start(first=""):
            lines = (
                f'{first}\nenv > {folder}/env\nHOME={folder} exec {user} {real} "$@" --user-data-dir={folder}/profile'
            )
            script.write_text(f"#!/bin/sh\n{lines}\n")
            script.chmod(0o755)
            with Renderer() as renderer:
                assert renderer.render(Document.from_html("<p>Text")).layout().runs
                commands = (" ".join(child.cmdline()) for child in psutil.Process().children(recursive=True))
                return next(command for command in commands if name in command), (folder / "env").read_text()

        yield start


def test_an_ordinary_user_gets_the_sandbox_and_a_clean_environment(started):
    switches, environment = started()
    if Chromium.has_sandbox is False:
        pytest.xfail("this machine forbids user namespaces")
    assert "--no-sandbox" not in switches
    assert "PATH=" in environment and "a secret" not in environment


def test_a_machine_with_no_sandbox_still_renders_and_says_so(started, caplog):
    switches, _ = started('case "$*" in *--no-sandbox*) ;; *) echo "No usable sandbox!" >&2; exit 1 ;; esac')
    assert "--no-sandbox" in switches and "cannot give Chromium its sandbox" in caplog.text
