"""Postgres and Redis on loopback, for tests marked `services`."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.services.ports import free_ports


def find_postgres():
    found = shutil.which("initdb") or next(iter(sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))), None)
    return Path(found).resolve().parent if found else None


@contextmanager
def postgres():
    """Yields the URL of an empty database."""
    if not (programs := find_postgres()):
        pytest.skip("needs Postgres")
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        how = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run(
            [programs / "initdb", "-A", "trust", "-U", "airflow", "-E", "UTF8", "-N", "data"], check=True, **how
        )
        (port,) = free_ports(1)
        command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
        with _server(command, [programs / "pg_isready", "-h", "127.0.0.1", "-p", str(port)], **how):
            yield f"postgresql+psycopg2://airflow@127.0.0.1:{port}/postgres"


@contextmanager
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis")
    port = str(free_ports(1)[0])
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with _server(command, ["redis-cli", "-p", port, "ping"], stdout=subprocess.DEVNULL):
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def _server(command, probe, **how):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **how) as server:
        try:
            while subprocess.run(probe, capture_output=True).returncode:
                assert server.poll() is None, f"{command[0]} did not start"
                time.sleep(0.2)
            yield
        finally:
            server.send_signal(2)  # Postgres then waits for no client.
