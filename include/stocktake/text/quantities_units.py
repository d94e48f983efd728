"""Units and yes/no words as shops spell them. Each family has one base unit, in which typed values are given."""

from __future__ import annotations

import unicodedata
from functools import cache
from typing import NamedTuple

from stocktake.text.lexicon import entries


class Unit(NamedTuple):
    base: str
    factor: float
    metric: bool = True  # Between systems a shop rounds, so values may differ a little and still agree.
    offset: float = 0.0


# Each unit's symbols, in lower case and with "_" for a space, and the name of its words in the lexicon (`measure_*`).
_SPELLINGS = {
    Unit("mm", 1e-6): ("nm", "nm"),
    Unit("mm", 1e-3): ("μm um", "micron"),
    Unit("mm", 1): ("mm", "mm"),
    Unit("mm", 10): ("cm", "cm"),
    Unit("mm", 1e3): ("m", "m"),
    Unit("mm", 1e6): ("km", "km"),
    Unit("mm", 25.4, False): ("in \" '' ” ′′ ’’", "in"),
    Unit("mm", 304.8, False): ("ft", "ft"),
    Unit("mm", 914.4, False): ("yd", "yd"),
    Unit("g", 1e-6): ("μg mcg", "mcg"),
    Unit("g", 1e-3): ("mg", "mg"),
    Unit("g", 1): ("g gr", "g"),
    Unit("g", 1e3): ("kg", "kg"),
    Unit("g", 28.349523125, False): ("oz", "oz"),
    Unit("g", 453.59237, False): ("lb lbs", "lb"),
    Unit("ml", 1): ("ml cc cm3", "ml"),
    Unit("ml", 10): ("cl", ""),
    Unit("ml", 100): ("dl", ""),
    Unit("ml", 1e3): ("l dm3", "l"),
    Unit("ml", 1e6): ("m3", "m3"),
    Unit("ml", 29.5735295625, False): ("fl_oz", "fl_oz"),
    Unit("ml", 946.352946, False): ("qt", "qt"),
    Unit("ml", 3785.411784, False): ("gal", "gal"),
    Unit("ml", 28316.846592, False): ("cu_ft ft3", "cu_ft"),
    Unit("m²", 1e-6): ("mm2", "mm2"),
    Unit("m²", 1e-4): ("cm2", "cm2"),
    Unit("m²", 1): ("m2", "m2"),
    Unit("m²", 0.09290304, False): ("sq_ft ft2", "sq_ft"),
    Unit("GB", 1e-6): ("kb", "kb"),
    Unit("GB", 1e-3): ("mb", "mb"),
    Unit("GB", 1): ("gb", "gb"),
    Unit("GB", 1e3): ("tb", "tb"),
    Unit("Mbit/s", 1e-3): ("kbps kbit/s", "kbps"),
    Unit("Mbit/s", 1): ("mbps mbit/s", "mbps"),
    Unit("Mbit/s", 1e3): ("gbps gbit/s", "gbps"),
    Unit("MB/s", 1): ("mb/s", "megabyte_s"),
    Unit("MB/s", 1e3): ("gb/s", "gigabyte_s"),
    Unit("MP", 1): ("mp mpx mpix", "mp"),
    Unit("MP", 0.01): ("", "myriad_pixels"),
    Unit("px", 1): ("px", "px"),
    Unit("dpi", 1): ("dpi ppi", "dpi"),
    Unit("Hz", 1): ("hz", "hz"),
    Unit("Hz", 1e3): ("khz", "khz"),
    Unit("Hz", 1e6): ("mhz", "mhz"),
    Unit("Hz", 1e9): ("ghz", "ghz"),
    Unit("W", 1e-3): ("mw", "mw"),
    Unit("W", 1): ("w", "w"),
    Unit("W", 1e3): ("kw", "kw"),
    Unit("Wh", 1): ("wh", "wh"),
    Unit("Wh", 1e3): ("kwh", "kwh"),
    Unit("V", 1e-3): ("mv", "mv"),
    Unit("V", 1): ("v", "v"),
    Unit("V", 1e3): ("kv", ""),
    Unit("A", 1e-3): ("ma", "ma"),
    Unit("A", 1): ("a", "a"),
    Unit("mAh", 1): ("mah", "mah"),
    Unit("mAh", 1e3): ("ah", "ah"),
    Unit("Ω", 1): ("ω", "ohm"),
    Unit("Ω", 1e3): ("kω", "kohm"),
    Unit("s", 1e-3): ("ms", "ms"),
    Unit("s", 1): ("s", "s"),
    Unit("s", 60): ("min", "min"),
    Unit("s", 3600): ("h", "h"),
    Unit("s", 86400): ("", "day"),
    Unit("s", 604800): ("", "week"),
    Unit("month", 1): ("", "month"),
    Unit("month", 12): ("", "year"),
    Unit("°C", 1): ("°c oc", "celsius"),
    Unit("°C", 5 / 9, False, -160 / 9): ("°f of", "fahrenheit"),
    Unit("K", 1): ("k", "k"),
    Unit("°", 1): ("°", "degree"),
    Unit("Pa", 1): ("pa", "pa"),
    Unit("Pa", 1e2): ("hpa mbar", ""),
    Unit("Pa", 1e3): ("kpa", "kpa"),
    Unit("Pa", 1e5): ("bar", "bar"),
    Unit("Pa", 1e6): ("mpa", "mpa"),
    Unit("Pa", 101325, False): ("atm", "atm"),
    Unit("Pa", 6894.757293, False): ("psi", ""),
    Unit("N·m", 1): ("n·m", "newton_metre"),
    Unit("km/h", 1): ("km/h kmh kph", "km_h"),
    Unit("km/h", 3.6): ("m/s", "m_s"),
    Unit("km/h", 1.609344, False): ("mph", ""),
    Unit("rpm", 1): ("rpm", "rpm"),
    Unit("fps", 1): ("fps", "fps"),
    Unit("dB", 1): ("db dba db(a)", "db"),
    Unit("lm", 1): ("lm", "lm"),
    Unit("lx", 1): ("lx", "lx"),
    Unit("cd/m²", 1): ("cd/m2", "cd_m2"),
    Unit("g/m²", 1): ("g/m2 gsm", "g_m2"),
    Unit("kcal", 1): ("kcal", "kcal"),
    Unit("kcal", 1 / 4.184, False): ("kj", "kj"),
    Unit("bit", 1): ("bit", "bit"),
    Unit("%", 1): ("%", "percent"),
    Unit("x", 1): ("x ×", "times"),
    Unit("page", 1): ("", "page"),
    Unit("piece", 1): ("", "piece"),
}
_BRITISH_VOLUMES = {29.5735295625: 28.4130625, 946.352946: 1136.5225, 3785.411784: 4546.09}
# Where letter case decides: 4G is a network and 8G memory, 5M may be millions, 5S and 7a are models.
_BY_CASE: dict[str, Unit | None] = {
    **dict.fromkeys(["G", "M", "S", "H", "a", "k", "а", "С", "к", "MW", "MV", "Mb/s", "Gb/s", "of", "to", "go", "mo"]),
    **dict.fromkeys(["Nm", "NM", "N.m", "Нм"], Unit("N·m", 1)),
}
_IGNORED = str.maketrans("*", "·", " .-_")


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = (letter for letter in unicodedata.normalize("NFD", text) if not "\u0300" <= letter <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))


@cache
def _units() -> dict[str, Unit]:
    spellings = (
        (_bare(spelling), unit)
        for unit, (symbols, name) in _SPELLINGS.items()
        for spelling in (*symbols.split(), *(entries(f"measure_{name}") if name else ()))
    )
    return {form: unit for bare, unit in spellings for form in (bare, unaccented(bare) if len(bare) > 3 else bare)}


def _bare(spelling: str) -> str:
    return spelling.casefold().translate(_IGNORED)


@cache
def booleans() -> dict[str, bool]:
    """The words and marks for yes and no, in lower case."""
    yes, no = (*entries("value_yes"), *["✓", "✔", "✔️", "☑", "✅", "√"]), (*entries("value_no"), *"✗✘✕✖☒❌")
    return dict.fromkeys(yes, True) | dict.fromkeys(no, False)


def find_unit(spelling: str, locale: str | None = None) -> Unit | None:
    if spelling in _BY_CASE:
        return _BY_CASE[spelling]
    unit = _units().get(_bare(spelling))
    if unit and locale and unit.factor in _BRITISH_VOLUMES and locale[3:5].upper() in {"GB", "IE", "AU", "NZ"}:
        return unit._replace(factor=_BRITISH_VOLUMES[unit.factor])
    return unit


def spellings(*bases: str) -> list[str]:
    """How the units of these families are spelt, in lower case and without spaces."""
    return sorted(spelling for spelling, unit in _units().items() if unit.base in bases)
