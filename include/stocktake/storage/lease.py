"""A lock in object storage: a file that its holder keeps rewriting, each time on condition that no one else has."""

from __future__ import annotations

import json
import random
import socket
import threading
import time
import uuid
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from botocore.exceptions import BotoCoreError, ClientError

from stocktake.storage.store import StorageError

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_LOST_RACE = {404, 409, 412}
_LONGEST_POLL_SECONDS = 2.0


class _Found(NamedTuple):
    etag: str
    holder: str | None
    expired: bool


class Lease:
    def __init__(self, client: S3Client, bucket: str, key: str, name: str, seconds: float) -> None:
        self._client, self._bucket, self._key, self._name, self._seconds = client, bucket, key, name, seconds
        self._holder = f"{socket.gethostname()} {uuid.uuid4().hex}"
        self._etag: str | None = None
        self._renewed_at = (0.0, 0.0)
        self._lost = False
        self._renewing = threading.Lock()
        self._released = threading.Event()

    def acquire(self, wait: float) -> None:
        deadline, pause = time.monotonic() + wait, 0.03
        while not self._try_to_take():
            if time.monotonic() >= deadline:
                raise StorageError(f"another run still holds the lock {self._name!r} after {wait:g} s")
            time.sleep(min(pause * random.uniform(0.5, 1.5), max(0.0, deadline - time.monotonic())))
            pause = min(pause * 1.3, _LONGEST_POLL_SECONDS)
        threading.Thread(target=self._keep_renewing, daemon=True).start()

    def check(self) -> None:
        """Raise unless the lease has half its time left, which is the margin for the write that follows."""
        monotonic, wall = self._renewed_at  # Only the wall clock runs on while a machine is suspended.
        if max(time.monotonic() - monotonic, time.time() - wall) > self._seconds / 2:
            self._renew()
        if self._lost:
            raise StorageError(f"the lock {self._name!r} expired and another run took it, so this one must not write")

    def release(self) -> None:
        self._released.set()
        with self._renewing, suppress(BotoCoreError, ClientError):  # Then it expires.
            found = self._read()
            if found and found.holder == self._holder:
                self._put(None, found.etag)

    def conditions_are_honoured(self) -> bool:
        """Some S3 look-alikes ignore the condition of a write. There, a lock would exclude no one."""
        with self._renewing:
            return not self._put(self._holder, None) and not self._put(self._holder, '"0"')

    def _try_to_take(self) -> bool:
        found = self._read()
        # It can be ours already, if the answer to our write was lost.
        if found and found.holder not in {None, self._holder} and not found.expired:
            return False
        return self._put(self._holder, found.etag if found else None)

    def _keep_renewing(self) -> None:
        while not self._released.wait(self._seconds / 6) and not self._lost:
            with suppress(BotoCoreError, ClientError):  # If storage stays away, `check` reports it.
                self._renew()

    def _renew(self) -> None:
        with self._renewing:
            if self._lost or self._released.is_set() or self._put(self._holder, self._etag):
                return
            found = self._read()
            self._lost = not (found and found.holder == self._holder and self._put(self._holder, found.etag))

    def _put(self, holder: str | None, etag: str | None) -> bool:
        started = time.monotonic(), time.time()
        content = {"format_version": 1, "holder": holder, "seconds": self._seconds, "nonce": uuid.uuid4().hex}
        condition: dict[str, Any] = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        try:
            answer = self._client.put_object(Bucket=self._bucket, Key=self._key, Body=json.dumps(content), **condition)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] in _LOST_RACE:
                return False
            raise
        self._etag, self._renewed_at = answer["ETag"], started
        return True

    def _read(self) -> _Found | None:
        try:
            answer = self._client.get_object(Bucket=self._bucket, Key=self._key)
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                return None
            raise
        try:
            content = json.loads(answer["Body"].read())
            holder, seconds = content["holder"], float(content["seconds"])
        except (ValueError, KeyError, TypeError):
            holder, seconds = "unknown", self._seconds
        # Both times are the storage's own, so the workers' clocks do not matter. They count whole seconds.
        age = parsedate_to_datetime(answer["ResponseMetadata"]["HTTPHeaders"]["date"]) - answer["LastModified"]
        return _Found(answer["ETag"], holder, age.total_seconds() >= seconds + 1)
