"""JSON as pages really hold it: wrapped, escaped, cut short, or written as JavaScript."""

from __future__ import annotations

import html
import json
import re
from typing import Any

_MAX_DEPTH = 200
_STRICT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_WRAPPING = re.compile(r"(?:\s|\ufeff|<!--|//[^\n{\[]*<!\[CDATA\[|<!\[CDATA\[|/\*.*?\*/|//[^\n]*\n)*+", re.DOTALL)
_BLANK = re.compile(r"(?:\s|/\*.*?\*/|//[^\n]*)*+", re.DOTALL)
_LINE_BREAK_TAG = re.compile(r"<br ?/?>(?=\r?\n)")
_BARE_KEY = re.compile(r"[^\s:,{}\[\]]+")
_NUMBER = re.compile(r"-?(?:\d{1,30}\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?(?=\s*(?:[,}\]\"/]|$))")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": ""}
_WORDS = {"true": True, "!0": True, "True": True, "false": False, "!1": False, "False": False}
_UP_TO_QUOTE = {quote: re.compile(rf"(?:[^{quote}\\]|\\.)*+", re.DOTALL) for quote in "\"'`"}
# A quote ends its string only if JSON goes on after it. Otherwise it is an inch mark, or quotes a word.
_GOES_ON = re.compile(
    r"""\s*(?:$|[:}\]+]|/[/*]|,\s*(?:$|["'`{}\[\],]|/[/*]|[\w$]+\s*:|-?[\d.]+\s*[,\]]|true|false|null))"""
    r"""|\s*"[^"\n]{1,60}"\s*:"""
)


def loads(text: str) -> Any | None:
    """The object or array that the text holds, or None. Several in a row come back as one array."""
    if text.lstrip()[:1] == '"':
        try:
            inner = json.loads(text)
        except ValueError:
            return None
        return loads(inner) if inner.lstrip()[:1] in ("{", "[") else inner  # Encoded twice.
    if '"' not in text and ("”" in text or "“" in text):  # An editor has made the quotes curly.
        text = text.replace("“", '"').replace("”", '"') if re.match(r"[\s\[{]*[“”]", text) else text
    if '"' not in text and ("&quot;" in text or "&#34;" in text or "&#x22;" in text):
        text = html.unescape(text)
    if _LINE_BREAK_TAG.search(text, 0, 200):  # Put at the end of each line by the editor.
        text = _LINE_BREAK_TAG.sub("", text)
    values, place = [], _skip(_WRAPPING, text, 0)
    while text[place : place + 1] in ("{", "["):
        value, place = read_at(text, place)
        if value is None:
            break
        values.append(value)
        place = _skip(_BLANK, text, place)
        place = _skip(_BLANK, text, place + 1) if text[place : place + 1] in (",", ";") else place
    return values[0] if len(values) == 1 else values or None


def read_at(text: str, start: int) -> tuple[Any | None, int]:
    """The value that starts at this place in a script, and where it ends."""
    try:
        return _STRICT.raw_decode(text, start)
    except (ValueError, RecursionError):
        reader = _Reader(text, start)
        try:
            return reader.value(0) or None, reader.place
        except RecursionError:
            return None, start


def unescape_string(source: str) -> str:
    """The text of a JavaScript string literal, given without its quotes."""
    if "\\" not in source:
        return source
    text = _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _ESCAPED.get(m[1], m[1]), source)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _skip(pattern: re.Pattern[str], text: str, place: int) -> int:
    found = pattern.match(text, place)
    return found.end() if found else place


class _Reader:
    """Reads what it can. An expression that is not a literal becomes None."""

    def __init__(self, text: str, place: int) -> None:
        self.text, self.place = text, place

    def value(self, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            raise RecursionError
        first = self._peek()
        if first == "{":
            return self._object(depth + 1)
        if first == "[":
            return self._array(depth + 1)
        if first in _UP_TO_QUOTE:
            return self._string(first)
        if number := _NUMBER.match(self.text, self.place):
            self.place = number.end()
            digits = number[0]
            if re.match(r"0\d", digits):
                return digits  # A code such as a UPC, whose zeros matter.
            return int(digits) if digits.lstrip("-").isdigit() else float(digits)
        return _WORDS.get(self._expression())

    def _peek(self) -> str:
        self.place = _skip(_BLANK, self.text, self.place)
        return self.text[self.place : self.place + 1]

    def _more(self) -> bool:
        """Step over commas, and over the closing bracket if it comes next."""
        while (mark := self._peek()) in (",", ";"):
            self.place += 1
        if mark in ("}", "]"):
            self.place += 1
        return mark not in ("}", "]", "")

    def _object(self, depth: int) -> dict[str, Any]:
        self.place += 1
        found = {}
        while self._more():
            start, first = self.place, self._peek()
            if first in _UP_TO_QUOTE:
                key = self._string(first)
            else:
                self.place = _skip(_BARE_KEY, self.text, start)
                key = self.text[start : self.place]
            if self._peek() == ":":
                self.place += 1
                found[key] = self.value(depth)
            elif self.place == start:
                self.value(depth)
            self.place = max(self.place, start + 1)
        return found

    def _array(self, depth: int) -> list[Any]:
        self.place += 1
        found = []
        while self._more():
            start = self.place
            found.append(self.value(depth))
            self.place = max(self.place, start + 1)
        return found

    def _string(self, quote: str) -> str:
        start = end = self.place + 1
        while (end := _skip(_UP_TO_QUOTE[quote], self.text, end)) < len(self.text):
            if _GOES_ON.match(self.text, end + 1):
                break
            end += 1
        self.place = end + 1
        return unescape_string(self.text[start:end])

    def _expression(self) -> str:
        start, depth = self.place, 0
        while self.place < len(self.text):
            mark = self.text[self.place]
            if depth == 0 and mark in ",}]":
                break
            if mark in _UP_TO_QUOTE:
                self.place = _skip(_UP_TO_QUOTE[mark], self.text, self.place + 1)
            depth = max(0, depth + (mark in "([{") - (mark in ")]}"))
            self.place += 1
        return self.text[start : self.place].strip()
