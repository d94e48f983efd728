"""The variant options that feeds have an attribute of their own for."""

from __future__ import annotations

_NAMES = {
    "color": "color|colour|farbe|couleur|colore|cor|kleur|färg|farve|farge|väri|kolor|barva|renk|цвет|颜色|カラー|色",
    "size": "size|größe|groesse|taille|taglia|talla|tamaño|tamanho|maat|storlek|størrelse|koko|rozmiar|velikost|beden|"
    "размер|尺码|サイズ",
    "material": "material|matière|materiale|materiaal|materiał|материал",
    "pattern": "pattern|muster|motif",
}
_STANDARD = {name.casefold(): standard for standard, names in _NAMES.items() for name in names.split("|")}


def standard_options(options: dict[str, str | None]) -> dict[str, str]:
    return {_STANDARD[key]: value for name, value in options.items() if value and (key := name.casefold()) in _STANDARD}
