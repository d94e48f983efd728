"""A store in S3-compatible storage, set up by the standard AWS_* variables."""

from __future__ import annotations

import hashlib
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import boto3
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from stocktake import limits
from stocktake.errors import InputError
from stocktake.storage.cache import Cache
from stocktake.storage.drafts import draft_folder
from stocktake.storage.lease import Lease
from stocktake.storage.store import LOCK_WAIT_SECONDS, StorageError, Store, checked_key

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

LEASE_SECONDS = 60.0
_PART_BYTES = 16 * limits.MIB
_ABANDONED_AFTER = timedelta(days=1)
_CONFIG = Config(
    retries={"mode": "standard", "max_attempts": 5},
    connect_timeout=10,
    read_timeout=30,
    max_pool_connections=16,
    # Not every S3-compatible service knows the newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)

_leases: dict[str, list[Lease]] = {}  # Held by this process, by location: every store opened there is bound by them.
_making_client = threading.Lock()
os.register_at_fork(after_in_child=_leases.clear)


class S3Store(Store):
    is_remote = True

    def __init__(self, location: str, lease_seconds: float = LEASE_SECONDS) -> None:
        self._bucket, *folders = [part for part in location.partition("://")[2].split("/") if part] or [""]
        if not self._bucket or ".." in folders:
            raise InputError(f"the home {location} must look like s3://bucket/folder")
        self.location = "/".join(["s3:/", self._bucket, *folders])
        self._prefix = "".join(f"{folder}/" for folder in folders)
        self._lease_seconds = lease_seconds
        self._cache = Cache()
        self._clients: dict[int, S3Client] = {}  # By process, since a fork must not share connections.
        self._is_vetted = False

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.location, self._lease_seconds)

    def read(self, key: str) -> bytes:
        with self._explained("read", key):
            return self._get(key)

    def read_range(self, key: str, offset: int, length: int) -> bytes:
        with self._explained("read", key):
            try:
                return self._get(key, Range=f"bytes={offset}-{offset + max(length, 1) - 1}")[:length]
            except ClientError as error:
                if _status(error) != 416:  # The range starts past the end.
                    raise
                return b""

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        place = self._place(key)
        try:
            with draft_folder(self._cache.root / "partial") as folder:
                draft = folder / key.rpartition("/")[2]
                yield draft
                with self._explained("write", key):
                    self._check_leases()
                    if draft.stat().st_size <= _PART_BYTES:
                        self._client.put_object(**place, Body=draft.read_bytes())
                    else:
                        parts = TransferConfig(_PART_BYTES, 4, _PART_BYTES, preferred_transfer_client="classic")
                        self._client.upload_file(str(draft), **place, Config=parts)
        except OSError as error:
            raise StorageError(
                f"cannot write a draft of {key} in {self._cache.root}: {error.strerror or error}"
            ) from error

    def local(self, key: str) -> Path:
        with self._explained("read", key):
            with suppress(BotoCoreError, ClientError):  # It was replaced just now, or the download broke off.
                return self._local_copy(key)
            return self._local_copy(key)

    def exists(self, key: str) -> bool:
        try:
            with self._explained("read", key):
                self._client.head_object(**self._place(key))
        except FileNotFoundError:
            return False
        return True

    def modified(self, key: str) -> float:
        with self._explained("read", key):
            return self._client.head_object(**self._place(key))["LastModified"].timestamp()

    def keys(self, folder: str) -> list[str]:
        found = (item["Key"] for page in self._listing(folder) for item in page.get("Contents", ()))
        return sorted(key.removeprefix(self._prefix) for key in found if not key.endswith("/"))

    def children(self, folder: str) -> list[str]:
        found = set()
        for page in self._listing(folder, Delimiter="/"):
            found |= {item["Key"] for item in page.get("Contents", ())}
            found |= {item["Prefix"] for item in page.get("CommonPrefixes", ())}
        return sorted({key.removeprefix(self._folder(folder)).rstrip("/") for key in found} - {""})

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._explained("delete", key):
            self._check_leases()
            self._client.delete_object(**self._place(key))

    def workspace(self, name: str) -> Path:
        return self._cache.root / "work" / hashlib.sha256(self.location.encode()).hexdigest()[:16] / checked_key(name)

    @contextmanager
    def lock(self, name: str, wait: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
        key = f"locks/{quote(name, safe='')}"
        lease = Lease(self._client, self._bucket, self._prefix + key, name, self._lease_seconds)
        with self._explained("take the lock", key):
            lease.acquire(wait)
        _leases.setdefault(self.location, []).append(lease)
        try:
            with self._explained("take the lock", key):
                self._vet(lease)
            yield
        finally:
            _leases[self.location].remove(lease)
            lease.release()

    @property
    def _client(self) -> S3Client:
        if os.getpid() not in self._clients:
            with _making_client:
                try:
                    client = boto3.session.Session().client("s3", config=_CONFIG)
                except (BotoCoreError, ValueError) as error:
                    raise InputError(f"the AWS_* settings for {self.location} are wrong: {error}") from error
                # A long upload takes effect only with this call, when the lease may have been lost.
                client.meta.events.register("before-call.s3.CompleteMultipartUpload", self._check_leases)
                self._clients[os.getpid()] = client
        return self._clients[os.getpid()]

    def _get(self, key: str, **options: Any) -> bytes:
        body = self._client.get_object(**self._place(key), **options)["Body"]
        try:
            return body.read()
        except BotoCoreError:  # Boto retries a request, but not a body that breaks off.
            return self._client.get_object(**self._place(key), **options)["Body"].read()

    def _local_copy(self, key: str) -> Path:
        etag = self._client.head_object(**self._place(key))["ETag"]

        def download(path: Path) -> None:
            with path.open("wb") as file:
                shutil.copyfileobj(self._client.get_object(**self._place(key), IfMatch=etag)["Body"], file, limits.MIB)

        try:
            return self._cache.file(f"{self.location}/{key} {etag}", key.rpartition("/")[2], download)
        except OSError as error:
            raise StorageError(f"cannot copy {key} to {self._cache.root}: {error.strerror or error}") from error

    def _listing(self, folder: str, **options: Any) -> list[Any]:
        with self._explained("list", folder):
            paginator = self._client.get_paginator("list_objects_v2")
            return list(paginator.paginate(Bucket=self._bucket, Prefix=self._folder(folder), **options))

    def _check_leases(self, **_: object) -> None:
        for lease in list(_leases.get(self.location, ())):
            lease.check()

    def _vet(self, lease: Lease) -> None:
        """Once per store: make sure that locks work here, and drop the parts that killed uploads have left."""
        if self._is_vetted:
            return
        if not lease.conditions_are_honoured():
            raise StorageError(f"the storage at {self.location} ignores conditional writes, which locks need")
        self._is_vetted = True
        with suppress(ClientError):  # The permission is optional.
            for upload in self._client.list_multipart_uploads(Bucket=self._bucket, Prefix=self._prefix).get(
                "Uploads", ()
            ):
                if "Initiated" in upload and datetime.now(UTC) - upload["Initiated"] > _ABANDONED_AFTER:
                    self._client.abort_multipart_upload(
                        Bucket=self._bucket, Key=upload["Key"], UploadId=upload["UploadId"]
                    )

    def _place(self, key: str) -> dict[str, Any]:
        return {"Bucket": self._bucket, "Key": self._prefix + checked_key(key)}

    def _folder(self, folder: str) -> str:
        return self._prefix + (checked_key(folder).rstrip("/") + "/" if folder else "")

    @contextmanager
    def _explained(self, verb: str, key: str) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, Boto3Error, ClientError) as error:
            if isinstance(error, ClientError) and error.response["Error"]["Code"] in {"NoSuchKey", "404"}:
                raise FileNotFoundError(f"{self.location}/{key}") from None
            raise StorageError(f"cannot {verb} {self.location}/{key}: {error}") from error


def _status(error: ClientError) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"]
