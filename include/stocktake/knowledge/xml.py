"""Large XML files from outside, read one element at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from stocktake.errors import InputError


def stream_elements(file: IO[bytes], *tags: str, depth: int | None = None) -> Iterator[Any]:
    """Each element with one of these names, in any namespace, freed once the next is asked for.

    With `depth`, only those so far below the root. No DTD is loaded, and a file that defines entities is refused
    with InputError. Raises lxml's XMLSyntaxError too.
    """
    wanted = [f"{{*}}{tag}" for tag in tags]
    events = etree.iterparse(file, tag=wanted, load_dtd=False, no_network=True, resolve_entities=False)
    for number, (_, element) in enumerate(events):
        if number == 0 and (subset := element.getroottree().docinfo.internalDTD) is not None and subset.entities():
            raise InputError("it defines XML entities, which are not read")
        if depth is not None and sum(1 for _ in element.iterancestors()) != depth:
            continue
        yield element
        element.clear()
        parent = element.getparent()
        while parent is not None and element.getprevious() is not None:
            del parent[0]
