"""Airflow on this machine, on loopback only. `airflow standalone` cannot be kept off the other interfaces."""

from __future__ import annotations

import fcntl
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from stocktake.errors import StocktakeError

T = TypeVar("T")

USER = "admin"
COMPONENTS = {
    "api-server": ["api-server"],
    "scheduler": ["scheduler", "--skip-serve-logs"],
    "dag-processor": ["dag-processor"],
}
_START_SECONDS = 300
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class LocalAirflow:
    """Starts the components on entry and stops them on exit. Variables already in the environment win."""

    def __init__(self, folder: Path, dags: Path, port: int = 0, environment: dict[str, str] | None = None) -> None:
        self.folder = folder.resolve()
        self.port = _free_port(port)
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.password = self._secret("password")
        self.environment = {
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__PARALLELISM": str(max(2, os.cpu_count() or 1)),
            "AIRFLOW__API__SECRET_KEY": self._secret("api-key"),
            "AIRFLOW__API_AUTH__JWT_SECRET": self._secret("jwt-key"),
            "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "30",
            **os.environ,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
            "AIRFLOW_HOME": str(self.folder),
            "AIRFLOW__CORE__DAGS_FOLDER": str(dags.resolve()),
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.folder / "passwords.json"),
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(self.port),
            "AIRFLOW__API__BASE_URL": self.url,
            **(environment or {}),
        }
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._stack = ExitStack()
        self._token = ""

    def __enter__(self) -> LocalAirflow:
        with ExitStack() as stack:
            try:
                fcntl.flock(stack.enter_context((self.folder / "running").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise StocktakeError(f"Airflow is already running in {self.folder}; use its UI, or stop it") from None
            stack.callback(self._stop)
            _write_private(self.folder / "passwords.json", json.dumps({USER: self.password}))
            if self.start("migrate", ["db", "migrate"]).wait():
                raise self._stopped("migrate")
            del self._processes["migrate"]
            for name, arguments in COMPONENTS.items():
                self.start(name, arguments)
            self.wait_for(self._log_in, "Airflow to start", _START_SECONDS)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start(
        self, name: str, arguments: list[str], environment: dict[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        with (self.folder / f"{name}.log").open("wb") as log:
            self._processes[name] = subprocess.Popen(
                [sys.executable, "-m", "airflow", *arguments],
                env={**self.environment, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._processes[name]

    def api(self, method: str, path: str, body: Any = None) -> Any:
        """Call the REST API, which is also what the UI uses. `path` follows /api/v2."""
        return self._request(method, f"/api/v2{path}", body)

    def wait_for(self, probe: Callable[[], T | None], what: str, seconds: float = float("inf")) -> T:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for name in COMPONENTS:
                if self._processes[name].poll() is not None:
                    raise self._stopped(name)
            with suppress(OSError):
                if found := probe():
                    return found
            time.sleep(1)
        raise StocktakeError(f"waited {seconds:g} seconds for {what}; see the logs in {self.folder}")

    def unpause(self, dag_id: str) -> None:
        self.wait_for(lambda: not self.api("GET", f"/dags/{dag_id}")["is_stale"], f"the DAG {dag_id}", _START_SECONDS)
        self.api("PATCH", f"/dags/{dag_id}", {"is_paused": False})

    def trigger(self, dag_id: str, **params: Any) -> str:
        """Start a run, and return its path in the API."""
        self.unpause(dag_id)
        run = self.api("POST", f"/dags/{dag_id}/dagRuns", {"logical_date": None, "conf": params})
        return f"/dags/{dag_id}/dagRuns/{quote(run['dag_run_id'])}"

    def outcome(self, run: str) -> str | None:
        """`success` or `failed`, or None while the run goes on."""
        state = self.api("GET", run)["state"]
        return state if state in {"success", "failed"} else None

    def tasks(self, run: str) -> list[dict[str, Any]]:
        return self.api("GET", f"{run}/taskInstances")["task_instances"]

    def _log_in(self) -> str:
        self._token = ""
        self._token = self._request("POST", "/auth/token", {"username": USER, "password": self.password})[
            "access_token"
        ]
        return self._token

    def _request(self, method: str, path: str, body: Any) -> Any:
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {self._token}"} if self._token else {}
        )
        data = None if body is None else json.dumps(body).encode()
        try:
            with _DIRECT.open(
                urllib.request.Request(self.url + path, data, headers, method=method), timeout=60
            ) as reply:
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            if error.code == 401 and self._token:  # It has expired.
                self._log_in()
                return self._request(method, path, body)
            raise OSError(f"{method} {path}: {error.code} {error.read().decode()[:500]}") from error

    def _secret(self, name: str) -> str:
        path = self.folder / f"{name}.secret"
        if not path.exists():
            _write_private(path, secrets.token_urlsafe(12 if name == "password" else 64))
        return path.read_text()

    def _stopped(self, name: str) -> StocktakeError:
        log = self.folder / f"{name}.log"
        return StocktakeError(f"Airflow's {name} stopped. The end of {log}:\n{log.read_text(errors='replace')[-1500:]}")

    def _stop(self) -> None:
        for how in (signal.SIGTERM, signal.SIGKILL):
            for process in self._processes.values():
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, how)
            for process in self._processes.values():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(10)


def _write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text)


def _free_port(port: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError as error:
            raise StocktakeError(f"port {port} is taken; choose another, as in `make airflow PORT=8081`") from error
        return int(probe.getsockname()[1])
