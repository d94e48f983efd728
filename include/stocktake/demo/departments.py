"""What the demo shop sells. Every brand is made up."""

from __future__ import annotations

from typing import NamedTuple


class Feature(NamedTuple):
    section: str
    name: str
    known_as: str  # What the knowledge base calls it.
    values: tuple[str, ...]


class Department(NamedTuple):
    path: tuple[str, str]
    noun: str
    prices: tuple[int, int]
    pitch: str
    edition: Feature  # Tells sister models apart, and is part of their names.
    features: tuple[Feature, ...]


def _feature(section: str, name: str, known_as: str, values: str) -> Feature:
    return Feature(section, name, known_as, tuple(values.split("|")))


def _weight(low: int, high: int) -> Feature:
    return Feature("Build", "Weight", "Net weight", tuple(f"{grams} g" for grams in range(low, high, 5)))


def _height(low: int, high: int) -> Feature:
    return Feature("Build", "Height", "Product height", tuple(f"{length} mm" for length in range(low, high)))


BRANDS = ("Arvella", "Brenmoor", "Calvex", "Dunmara", "Elstrom", "Fenwold", "Halvik", "Orrino")
LINES = ("Aster", "Birch", "Cove", "Drift", "Ember", "Fjord", "Grove", "Heron", "Isle", "Juniper", "Kite")
COLOURS = ("Black", "Silver", "Forest green", "Sand")

_COMMON = (
    _feature("Build", "Material", "Housing material", "Aluminium|Recycled plastic|Stainless steel|Polycarbonate"),
    _feature("Service", "Warranty", "Warranty period", "1 year|2 years|3 years|5 years"),
    _feature("Service", "Made in", "Country of origin", "Portugal|Japan|Vietnam|Poland|Taiwan"),
)

DEPARTMENTS = (
    Department(
        ("Photo", "Cameras"),
        "Camera",
        (240, 1300),
        "It focuses quickly in poor light and still slips into a coat pocket.",
        _feature("Imaging", "Memory", "Internal memory", "32 GB|64 GB"),
        (
            _feature("Imaging", "Resolution", "Megapixels", "16 MP|20 MP|24 MP|33 MP|45 MP"),
            _feature("Imaging", "Sensor", "Sensor format", "APS-C|Full frame|Four Thirds"),
            _feature("Imaging", "Stabiliser", "Image stabilisation", "Yes|No"),
            _feature("Imaging", "Viewfinder", "Viewfinder type", "Electronic|Optical|Hybrid"),
            _weight(290, 780),
            _height(62, 104),
            *_COMMON,
        ),
    ),
    Department(
        ("Audio", "Speakers"),
        "Speaker",
        (35, 320),
        "It fills a room without strain and does not mind a day at the beach.",
        _feature("Sound", "Output", "RMS power", "20 W|40 W"),
        (
            _feature("Sound", "Lowest frequency", "Minimum frequency", "45 Hz|50 Hz|60 Hz|70 Hz"),
            _feature("Sound", "Microphone", "Built-in microphone", "Yes|No"),
            _feature("Sound", "Playing time", "Battery life", "10 h|12 h|18 h|24 h|30 h"),
            _feature("Sound", "Protection", "IP code", "IPX4|IP55|IP67"),
            _weight(380, 1900),
            _height(90, 260),
            *_COMMON,
        ),
    ),
    Department(
        ("Computing", "Tablets"),
        "Tablet",
        (150, 900),
        "Its screen stays readable in sunlight, and one charge lasts a long journey.",
        _feature("Hardware", "Storage", "Internal storage", "128 GB|256 GB"),
        (
            _feature("Hardware", "Screen size", "Display diagonal", "8.3 in|10.1 in|11 in|12.4 in"),
            _feature("Hardware", "Panel", "Display technology", "IPS|OLED|Mini-LED"),
            _feature("Hardware", "Battery", "Battery capacity", "5100 mAh|7040 mAh|8000 mAh|10090 mAh"),
            _feature("Hardware", "Pen support", "Stylus compatible", "Yes|No"),
            _weight(300, 690),
            _height(195, 290),
            *_COMMON,
        ),
    ),
    Department(
        ("Kitchen", "Kettles"),
        "Kettle",
        (25, 140),
        "It boils quietly, pours without a drip and is easy to descale.",
        _feature("Boiling", "Capacity", "Water tank capacity", "1.2 l|1.7 l"),
        (
            _feature("Boiling", "Power", "Rated power", "1800 W|2200 W|2400 W|3000 W"),
            _feature("Boiling", "Keeps warm", "Keep-warm function", "Yes|No"),
            _feature("Boiling", "Filter", "Filter type", "Steel mesh|Nylon mesh|Carbon"),
            _feature("Boiling", "Cable length", "Cord length", "70 cm|75 cm|80 cm|100 cm"),
            _weight(720, 1600),
            _height(190, 280),
            *_COMMON,
        ),
    ),
)
