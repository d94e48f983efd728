"""Pages saved as files, with an optional `urls.tsv` that gives their addresses."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

from stocktake import limits
from stocktake.archive.compression import GZIP_MAGIC, TooLargeError, gunzip
from stocktake.errors import InputError, PageError
from stocktake.html.page import Page, PageSet
from stocktake.progress import log
from stocktake.text.decode import decode

_LIST_NAME = "urls.tsv"
_PAGE_ENDINGS = (".html", ".htm", ".html.gz", ".htm.gz", ".xhtml")
_URL = re.compile(r"""(?:^|[\s,;|"'])(https?://[^\t]*)""", re.IGNORECASE)
_FILE = re.compile(r"\.(?:x?html?|css)(?:\.gz)?(?=$|[\s,;|\"'])", re.IGNORECASE)
_PADDING = " \t\u00a0\u200b\ufeff,;|\"'"


def is_page_name(name: str) -> bool:
    return name.lower().endswith(_PAGE_ENDINGS)


class FolderPages(PageSet):
    """`source` is a file's name, with the sub-folders that lead to it."""

    def __init__(self, folder: Path, names: list[str], listed: dict[str, str]) -> None:
        self._folder = folder.resolve()
        self._names = names
        self._urls = _urls_by_name(names, listed)
        self._stylesheets = {unquote(url): name for name, url in listed.items() if not is_page_name(name)}

    @classmethod
    def of_folder(cls, folder: Path) -> FolderPages:
        names = []
        listed: dict[str, str] = {}
        for name in _files(folder):
            if is_page_name(name):
                names.append(name)
            elif name.rpartition("/")[2].lower() == _LIST_NAME:
                within = name[: -len(_LIST_NAME)]
                listed |= {within + file: url for file, url in _read_list(folder / name).items()}
        if not names:
            raise InputError(f"{folder} holds no .html, .htm or .html.gz file")
        pages = cls(folder, sorted(names, key=_natural_order), listed)
        if any(map(is_page_name, listed)) and (unlisted := [name for name in names if name not in pages._urls]):
            log.warning(
                "%s gives no URL for %d of %d pages, such as %s", _LIST_NAME, len(unlisted), len(names), unlisted[0]
            )
        return pages

    @classmethod
    def of_file(cls, path: Path) -> FolderPages:
        beside = path.with_name(_LIST_NAME)
        return cls(path.parent, [path.name], _read_list(beside) if beside.is_file() else {})

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: int) -> Page:
        name = self._names[index]
        source, url = os.fsencode(name).decode("utf-8", "replace"), self._urls.get(name)
        try:
            body, saved_at = _read(self._folder / name)
        except (OSError, PageError) as error:
            return Page(source, url, b"", error=getattr(error, "strerror", None) or str(error))
        return Page(source, url, body, fetched_at=saved_at)

    def stylesheet(self, url: str) -> bytes | None:
        name = self._stylesheets.get(unquote(url))
        if name is None:
            return None
        path = self._folder / name
        try:
            if not path.exists():
                path = next(
                    (other for other in path.parent.iterdir() if _folded(other.name) == _folded(path.name)), path
                )
            return _read(path)[0] if path.resolve().is_relative_to(self._folder) else None
        except (OSError, PageError):
            return None


def _files(folder: Path) -> Iterator[str]:
    """Hidden files are left out, and so are the frames that a browser saves in `NAME_files` beside `NAME.html`."""
    for parent, folders, names in os.walk(folder):
        companions = {name.rpartition(".")[0] + "_files" for name in names} if folders else set()
        folders[:] = [name for name in folders if name[0] != "." and name != "__MACOSX" and name not in companions]
        within = Path(parent).relative_to(folder).as_posix()
        yield from (name if within == "." else f"{within}/{name}" for name in names if name[0] != ".")


def _read(path: Path) -> tuple[bytes, datetime]:
    status = path.stat()
    if status.st_size > limits.PAGE_BYTES:
        raise TooLargeError(limits.PAGE_BYTES)
    if not path.is_file():
        raise PageError("not a regular file")
    body = path.read_bytes()
    return gunzip(body) if body.startswith(GZIP_MAGIC) else body, datetime.fromtimestamp(status.st_mtime, UTC)


def _read_list(path: Path) -> dict[str, str]:
    """File name to URL. A row is known by holding both, so headers, titles, separators and order do not matter."""
    listed: dict[str, str] = {}
    without_url = None
    for number, line in enumerate(re.split(r"\r\n|\r|\n", decode(path.read_bytes())), 1):
        name, url = _row(line)
        if name and url:
            if listed.setdefault(name, url) != url and is_page_name(name):
                raise InputError(f"{path}, line {number}: {name} is listed twice, with different URLs")
        elif name:
            without_url = without_url or number
    if without_url and not listed:
        raise InputError(f"{path}, line {without_url}: expected a file name, a tab and a URL starting with http")
    return listed


def _row(line: str) -> tuple[str | None, str | None]:
    if line.lstrip(_PADDING).startswith("#"):
        return None, None
    cells = [cell.strip(_PADDING) for cell in line.split("\t")] if "\t" in line else _cells_without_tabs(line)
    url = next((cell for cell in cells if cell.lower().startswith(("http://", "https://"))), None)
    others = [cell for cell in cells if cell and cell is not url]
    name = next((cell for cell in others if _FILE.search(cell)), others[0] if url and others else None)
    return name and name.replace("\\", "/").removeprefix("./"), url


def _cells_without_tabs(line: str) -> list[str]:
    found = _URL.search(line)
    if not found:
        return [line.strip(_PADDING)]
    before, url = line[: found.start(1)].strip(_PADDING), found[1].strip(_PADDING)
    if before:
        return [re.split(r"[\"']?[,;|][\"']?", before)[-1].strip(_PADDING), re.split(r"\"|[,;|]?\s", url)[0]]
    return [cell.strip(_PADDING) for cell in re.split(r"[,;|\s](?=[^,;|\s]*$)", url)]


def _urls_by_name(names: list[str], listed: dict[str, str]) -> dict[str, str]:
    folded = {_folded(name): url for name, url in listed.items()}
    found = ((name, listed.get(name) or folded.get(_folded(name))) for name in names if listed)
    return {name: url for name, url in found if url}


def _folded(name: str) -> str:
    """A name as Windows and macOS compare it, and the same after the file was compressed."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".gz")


def _natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name
