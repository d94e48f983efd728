"""What a user may give as PAGES: one page, a WARC file, or a folder."""

from __future__ import annotations

from pathlib import Path

from stocktake.archive.folder import FolderPages, is_page_name
from stocktake.archive.warc_file import WarcPages, peek
from stocktake.errors import InputError
from stocktake.html.page import PageSet

_NOT_PAGES = (b"%PDF", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PAR1", b"\xfd7zXZ", b"BZh")


def open_pages(path: str | Path) -> PageSet:
    """Raises InputError, naming the cause, if there is no page to be had."""
    path = Path(path).expanduser()
    try:
        if path.is_dir():
            return FolderPages.of_folder(path)
        start = peek(path)
        if start.lstrip().startswith(b"WARC/"):
            return WarcPages(path)
    except FileNotFoundError:
        hint = " (to fetch an address, use `stocktake run`)" if str(path).startswith(("http:", "https:")) else ""
        raise InputError(f"{path} does not exist{hint}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    if not is_page_name(path.name):
        if ".warc" in path.name.lower():
            raise InputError(f"{path} is not a WARC file: it does not start with a WARC record")
        if start.startswith(_NOT_PAGES) or start[257:262] == b"ustar" or b"<" not in start:
            raise InputError(f"{path} is not an HTML page, a WARC file or a folder of pages")
    return FolderPages.of_file(path)
