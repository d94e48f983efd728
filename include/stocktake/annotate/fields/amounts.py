"""A page's amounts as labelled nodes."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from lxml.html import HtmlElement

from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.fields.price_tags import PriceTag
from stocktake.extract.readers.amount_roles import ROLES, Roles, likeliest
from stocktake.html.document import Document


@dataclass(frozen=True)
class LabelledAmount:
    element: HtmlElement
    value: Decimal
    sign: str | None
    text: str  # The amount with its own words.
    roles: Roles  # For the page's product. Another product's price is "other".

    @property
    def role(self) -> str:
        return likeliest(self.roles)


def amounts_of(document: Document) -> list[LabelledAmount]:
    """Every amount that the page shows, in its order. It uses the page's rendering if there is one."""
    evidence = evidence_of(document)
    return [
        LabelledAmount(tag.part.element, tag.amount.value, tag.amount.sign, tag.shown.text, _on_page(tag, chance))
        for tag, chance in zip(evidence.elements.prices, evidence.probabilities("price"), strict=True)
    ]


def _on_page(tag: PriceTag, price: float) -> Roles:
    """The classifier says whether it is the product's price. What is left goes to the roles in its own offer."""
    rest = {} if tag.owner else {**tag.roles, "other": tag.roles["other"] + max(0, tag.roles["price"] - price)}
    total = sum(chance for role, chance in rest.items() if role != "price")
    shares = {role: rest[role] / total if total else float(role == "other") for role in ROLES}
    return {role: price if role == "price" else (1 - price) * share for role, share in shares.items()}
