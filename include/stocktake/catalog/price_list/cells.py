"""Reading one row's cells as prices, currencies, codes and stock."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from stocktake.errors import InputError
from stocktake.text.availability import parse_availability
from stocktake.text.currencies import can_mean, certain_code
from stocktake.text.gtin import checked_gtin
from stocktake.text.prices import find_amounts, find_sign, plain_digits
from stocktake.text.quantities import parse_value

_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|\\n")  # WooCommerce writes a line break as \n.
_LARGEST_AMOUNT = 10**14


@dataclass(slots=True)
class Row:
    """The cells that are not empty."""

    line: int
    cells: dict[str, str] = field(default_factory=dict)  # By role.
    options: dict[str, str] = field(default_factory=dict)
    specs: dict[str, str] = field(default_factory=dict)
    private: dict[str, str] = field(default_factory=dict)


@dataclass
class CellReader:
    path: Path
    currency: str | None = None
    decimal_mark: str | None = None
    notes: dict[str, list[int]] = field(default_factory=dict)  # What was odd, and on which lines.
    signs: dict[str, str] = field(default_factory=dict)  # By role, the currency sign in the column's heading.

    def amount(self, row: Row, role: str) -> Decimal | None:
        text = row.cells.get(role)
        if text is None:
            return None
        if re.fullmatch(r"\d([.,]\d+)?E[+-]?0?\d", text, re.IGNORECASE):
            return Decimal(text.replace(",", "."))
        if text.startswith("#") or not re.search(r"\d", text):  # Such as #DIV/0!
            noun = "cost" if role == "cost" else "price"
            self.note(f"has words for a {noun}, so it has no {noun}", row)
            return None
        amounts = find_amounts(text, self.decimal_mark)
        is_negative = re.search(r"[-−(] ?\d|\d[-−]$", text)
        if len(amounts) != 1 or plain_digits(text)[: amounts[0].start].strip() or is_negative:
            raise self.error(row, f"{text!r} is not one price of zero or more")
        if not self.decimal_mark and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", amounts[0].digits):
            raise self.error(row, f"{text!r} can be read in two ways; give --decimal-mark . or --decimal-mark ,")
        if amounts[0].value >= _LARGEST_AMOUNT:
            raise self.error(row, f"{text!r} is too large for a price")
        return amounts[0].value

    def currency_of(self, row: Row, role: str) -> str:
        """The currency of the amount in this role's cell."""
        in_heading = self.signs.get(role) or self.signs.get("price")
        signs = list(filter(None, [find_sign(row.cells[role]), row.cells.get("currency") or in_heading]))
        code = next(filter(None, map(certain_code, signs)), self.currency)
        if code is None:
            what = f"{signs[0]!r} does not name one currency" if signs else "the price has no currency"
            raise self.error(row, f"{what}; give --currency, such as --currency EUR, or a currency column of codes")
        if odd := [sign for sign in signs if not can_mean(sign, code)]:
            raise self.error(row, f"the currency is given both as {odd[0]!r} and as {code}")
        return code

    def cost(self, row: Row, price_currency: str | None) -> tuple[Decimal | None, str | None]:
        """A cost and its currency, which may be the supplier's. A list is still loaded if a cost is unclear."""
        try:
            cost = self.amount(row, "cost")
        except InputError:
            self.note("has a cost that is not one clear amount, so `costs` has it only as text, in `private`", row)
            row.private["cost"] = row.cells["cost"]
            return None, None
        if cost is None:
            return None, None
        sign, usual = find_sign(row.cells["cost"]) or self.signs.get("cost"), price_currency or self.currency
        return cost, usual if not sign or (usual and can_mean(sign, usual)) else certain_code(sign)

    def gtin(self, row: Row) -> str | None:
        text = row.cells.get("gtin")
        if text is None:
            return None
        if re.fullmatch(r"\d[.,]\d+E\+?\d+", text, re.IGNORECASE):
            raise self.error(row, f"a spreadsheet has rounded the GTIN to {text}; format that column as text")
        text = re.sub(r"[.,]0+$", "", text)
        code = checked_gtin(text.zfill(12) if len(text) in {10, 11} else text)  # Spreadsheets drop leading zeros.
        if code is None:
            self.note("has a GTIN with a wrong length or check digit, which was left out", row)
        return code

    def availability(self, row: Row) -> str | None:
        """Price lists also give stock as a count, or as yes and no."""
        text = row.cells.get("availability")
        if text is None:
            return None
        if re.fullmatch(r"'?[-−(]?[\d.,' ]*\d[-)]?", text):  # Whichever mark is the decimal one, its sign is clear.
            return "InStock" if re.fullmatch(r"[^-−(]*[1-9][^-)]*", text) else "OutOfStock"
        typed = parse_value(text)
        if typed and typed.unit in {None, "piece"}:
            return "InStock" if typed.boolean or (typed.number or 0) > 0 else "OutOfStock"
        found = parse_availability(text)
        if found is None:
            self.note("has a stock value that was not understood, so it has no availability", row)
        return found

    def note(self, oddity: str, row: Row) -> None:
        self.notes.setdefault(oddity, []).append(row.line)

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")


def plain_text(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", markup)).split())
