"""Deciding, for each row and field, between confirmed, unconfirmed and held. docs/quality.md gives the rules."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz import fuzz

from stocktake.catalog.marks import Doubt, Mark
from stocktake.quality.checks import DEPENDENT_FIELDS
from stocktake.quality.evidence import BUTTON
from stocktake.quality.rows import CARD, FEED, VARIANTS, Row
from stocktake.quality.trust import Trusts
from stocktake.quality.witnesses import (
    BUTTONS,
    OFF_PAGE,
    WITNESSED_FIELDS,
    Relation,
    among,
    route_of,
    same_value,
    testimonies,
)
from stocktake.text.availability import UNAVAILABLE

TEMPLATE, YESTERDAY = "template", "yesterday"
DISPUTABLE_FIELDS = ("name", "price", "currency", "availability")  # For codes, shops have several of equal right.
STEADY_FIELDS = ("name", "sku", "gtin", "mpn", "brand", "price", "availability", "specs", "description", "images",
                 "breadcrumbs", "variants")  # fmt: skip

JUMP = 2


@dataclass(frozen=True, slots=True)
class Question:
    """What a second look must settle. All rows that raise the same one form a group."""

    field: str
    witness: str
    state: str

    @property
    def key(self) -> str:
        return f"{self.field} | {self.witness} | {self.state}"


@dataclass
class Rulings:
    """What this run's second looks have found so far."""

    upheld: dict[str, bool] = field(default_factory=dict)  # By a question's key: whether the rules read it rightly.
    fetched: set[str] = field(default_factory=set)  # The products that were asked for again.


@dataclass(slots=True)
class VerifiedRow:
    """One row's outcome."""

    mark: Mark
    open: list[Question] = field(default_factory=list)
    needs_fetch: bool = False
    unexplained: set[str] = field(default_factory=set)  # Fields that go out against a witness that may be right.
    lost: set[str] = field(default_factory=set)  # Fields that the page has really dropped.
    supported: dict[str, set[str]] = field(default_factory=dict)  # By field, the witnesses that confirm it.
    sound: set[str] = field(default_factory=set)  # Fields in a new state that is shown to be read rightly.


@dataclass
class Verifier:
    trusts: Trusts
    known: Mapping[str, Collection[str]]  # By field, the states that the rules are known to read rightly.
    rulings: Rulings
    usual: Collection[str] = ()  # The fields that nearly every product has.
    overridden: Collection[str] = ()  # A person has said what these are.
    is_first_night: bool = False  # No state is known yet, so an unexamined one is no reason to hold.
    is_same_reader: bool = False  # Yesterday's rows came from the same rules and code.
    pages_close: bool = True  # The shop's pages usually have their end tags.
    can_fetch: bool = False
    accepts_changes: bool = False

    def verify(self, row: Row) -> VerifiedRow:
        verified = VerifiedRow(Mark(row.product_id))
        if row.error or not self._check_page(row, verified):
            return verified
        disputes = [dispute for name in WITNESSED_FIELDS for dispute in self._hear_witnesses(row, name, verified)]
        for name, witness, said in disputes:
            self._settle_dispute(row, verified, name, witness, said)
        self._check_identity(row, verified)
        self._check_states(row, verified)
        self._check_yesterday(row, verified)
        mark = verified.mark
        held = {held for name in mark.stale_fields for held in (name, *DEPENDENT_FIELDS.get(name, ()))}
        mark.stale_fields = sorted(held)
        mark.confirmed_fields = sorted({*mark.confirmed_fields} - held - verified.unexplained) if row.now.seen else []
        if row.variants and row.now.seen and "variants" not in held:
            self._check_variants(row, verified)
        return verified

    def _check_page(self, row: Row, verified: VerifiedRow) -> bool:
        """Whether this is the product's page, and whole."""
        now, before, mark = row.now, row.before, verified.mark
        is_changed = before is not None and now.digest != before.digest
        mark.is_product = row.page_type == "product" or self._reads_as_product(row)
        if not mark.is_product:
            if before and is_changed and not self.accepts_changes:
                return self._fail(row, verified, "no product's", YESTERDAY, before.name)
            mark.doubts.append(Doubt("page", row.source, TEMPLATE, row.page_type, "dropped"))
            return False
        if self.pages_close and not row.evidence.is_closed:
            missing = {*(before.filled if before else self.usual)} - {*now.filled, "regular_price"}
            if before and is_changed and (missing or now.pairs < before.pairs):
                return self._fail(row, verified, "cut short", TEMPLATE, "whole")
            if missing and not before:
                mark.stale_fields += missing
                mark.doubts.append(Doubt("page", "cut short", TEMPLATE, "whole"))
        return True

    def _reads_as_product(self, row: Row) -> bool:
        """Whether the classifier is overruled: by the page's card, by its template, or by yesterday's row."""
        now, before, evidence = row.now, row.before, row.evidence
        is_listed = among(now.price, evidence.said.get(CARD, {}).get("price", ()))
        is_usual = BUTTON in evidence.said and evidence.states.get("price") in self.known.get("price", ())
        if now.name and now.price and (is_listed or is_usual):
            return True
        if not before or (self.is_first_night and now.digest == before.digest):
            return False  # An earlier version may have mistaken it for a product.
        return bool(now.price or now.availability in UNAVAILABLE) and same_value("name", now.name, before.name)

    def _fail(self, row: Row, verified: VerifiedRow, what: str, witness: str, said: str | None) -> bool:
        verified.mark.failure = f"the page is {what}"
        verified.mark.doubts.append(Doubt("page", what, witness, said))
        verified.needs_fetch = self._is_unfetched(row)
        return False

    def _hear_witnesses(self, row: Row, name: str, verified: VerifiedRow) -> Iterator[tuple[str, str, Any]]:
        """Confirm the field if more witnesses are for it than against, and yield the disputes."""
        supporters, routes_for, routes_against = set(), set(), set()
        for witness, said, relation in testimonies(row, name):
            trust = self.trusts.get((witness, name))
            standing = trust.standing if trust else "untried"
            if standing == "explained" or (witness in BUTTONS and standing == "untried"):
                continue
            if relation is Relation.AGREES:
                routes_for.add(route_of(witness, row))
                if not trust or trust.varies:
                    supporters.add(witness)
            elif relation is Relation.OTHER_ROLE and standing != "unexplained":
                continue
            elif (
                name in DISPUTABLE_FIELDS and name not in self.overridden and (row.now.seen or witness not in OFF_PAGE)
            ):
                routes_against |= {route_of(witness, row)} if standing != "unexplained" else set()
                yield name, witness, said
        verified.supported[name] = supporters
        if len(routes_for) > len(routes_against):
            verified.mark.confirmed_fields.append(name)

    def _settle_dispute(self, row: Row, verified: VerifiedRow, name: str, witness: str, said: Any) -> None:
        trust = self.trusts.get((witness, name))
        is_unexplained = bool(trust and trust.standing == "unexplained")
        # Markup that leaves out the tax would bear out a net price, so it cannot outvote cards that add it.
        supporters = set() if witness == CARD and trust and trust.adds_tax else verified.supported[name]
        if is_unexplained and (supporters or name == "name"):
            return
        doubt = Doubt(name, _text(getattr(row.now, name)), witness, _text(said))
        verified.mark.doubts.append(doubt)
        was_settled = [name, doubt.value, witness, doubt.witness_value] in row.upheld
        may_be_old = witness in OFF_PAGE and not (is_unexplained or was_settled or supporters & OFF_PAGE)
        if may_be_old and self._is_unfetched(row):
            verified.needs_fetch = True
        elif supporters:
            doubt.outcome = "outvoted"
        elif was_settled or self._ask(verified, Question(name, witness, row.evidence.states.get(name, ""))):
            doubt.outcome = "upheld"
            verified.unexplained |= {name} if is_unexplained else set()
        if doubt.outcome == "held":
            verified.mark.stale_fields.append(name)

    def _check_identity(self, row: Row, verified: VerifiedRow) -> None:
        """Another name and other codes at a known address are another product's, unless its card has changed too."""
        now, before = row.now, row.before
        if not (before and now.name and before.name) or now.name == before.name or now.digest == before.digest:
            return
        codes = [(getattr(now, code), getattr(before, code)) for code in ("sku", "gtin")]
        is_recoded = any(new and old and new != old for new, old in codes)
        has_its_code = any(new and new == old for new, old in codes)
        said = row.evidence.said
        if listed := next((said[witness].get("name") for witness in (CARD, FEED) if witness in said), None):
            is_listed_as_before = fuzz.ratio(listed, before.name) > fuzz.ratio(listed, now.name)
            is_another = is_listed_as_before and (is_recoded or not same_value("name", now.name, before.name))
        else:
            is_another = is_recoded and before.seen  # For one night.
        if is_another and not (has_its_code or self.accepts_changes):
            self._fail(row, verified, f"that of {now.name}", YESTERDAY, before.name)

    def _check_states(self, row: Row, verified: VerifiedRow) -> None:
        mark = verified.mark
        for name, state in row.evidence.states.items():
            priced = "price" if name == "regular_price" else name
            if state in self.known.get(name, ()) or priced in self.overridden or name in self.overridden:
                continue
            is_supported = bool(verified.supported[priced]) and priced in mark.confirmed_fields
            if is_supported and (priced != "price" or row.evidence.is_plain):
                verified.sound.add(name)
                continue
            if self._is_as_published(row, name):
                continue
            ruling = self._ask(verified, Question(name, TEMPLATE, state))
            if ruling:
                verified.sound.add(name)
            elif ruling is False or not (self.is_first_night or (is_supported and name == "price")):
                mark.stale_fields.append("price" if name == "currency" else name)
                mark.doubts.append(Doubt(name, _text(getattr(row.now, name)), TEMPLATE, state))

    def _is_as_published(self, row: Row, name: str) -> bool:
        """The same page gave the same value on a night that was verified."""
        if self.is_first_night or not (before := row.before) or name in before.stale_fields:
            return False
        return before.digest == row.now.digest and getattr(before, name) == getattr(row.now, name)

    def _check_yesterday(self, row: Row, verified: VerifiedRow) -> None:
        """A value that went missing or jumped. Yesterday objects for one night, unless a second look bears it out."""
        now, before = row.now, row.before
        if before and before.digest == now.digest and not before.stale_fields:
            return
        lost = {*(before.filled if before else self.usual)}.intersection(STEADY_FIELDS).difference(now.filled)
        changed = self._jumps(row, verified) if before else set()
        for name in sorted((lost | changed).difference(self.overridden, verified.mark.stale_fields)):
            state = f"{'lost' if name in lost else 'changed'} beside {row.evidence.states.get('price')}"
            ruling = self._ask(verified, Question(name, YESTERDAY, state))
            if not before:
                continue
            # A page that crashed halfway can look whole. So it must lack the same again tomorrow.
            is_unpriced = "price" in lost and now.availability not in UNAVAILABLE
            is_much = name == "specs" or (is_unpriced and name in {"price", "availability"})
            is_sudden = name in lost and is_much and name not in before.stale_fields and not self.accepts_changes
            doubt = Doubt(name, _text(getattr(now, name, None)), YESTERDAY, _text(getattr(before, name, "present")))
            verified.mark.doubts.append(doubt)
            if ruling and not is_sudden:
                doubt.outcome = "upheld"
                verified.lost |= {name} & lost
            else:
                verified.mark.stale_fields.append(name)
                verified.needs_fetch |= name in lost and self._is_unfetched(row)

    def _jumps(self, row: Row, verified: VerifiedRow) -> set[str]:
        now, before = row.now, row.before
        assert before
        jumped = {name for name in ("name", "sku") if not same_value(name, getattr(now, name), getattr(before, name))}
        if now.price and before.price and not 1 / JUMP < (now.regular_price or now.price) / before.price < JUMP:
            jumped |= set() if among(now.price, [before.regular_price or 0, before.price]) else {"price"}
        may_have_met_another = now.pairs > before.pairs + 1 and row.evidence.spec_blocks > 1  # Such as delivery times.
        if now.pairs * JUMP <= before.pairs or (may_have_met_another and self.is_same_reader):
            jumped.add("specs")
        jumped = jumped.intersection(before.filled, now.filled).difference(verified.mark.confirmed_fields)
        return jumped | {"name"} if _has_gained_words(row) else jumped

    def _check_variants(self, row: Row, verified: VerifiedRow) -> None:
        """Variants whose prices are all far from the product's are in other units, or misread."""
        mark, price, prices = verified.mark, row.now.price, row.evidence.said.get(VARIANTS, {}).get("price")
        trust = self.trusts.get((VARIANTS, "price"))
        leeway = (
            1.01 if trust and trust.factor else JUMP**2
        )  # Options may cost extra, but not by one factor throughout.
        if price and prices and not prices[0] / leeway < price < prices[-1] * leeway:
            mark.stale_fields.append("variants")
            mark.doubts.append(Doubt("variants", _text(prices), "price", _text(price)))
            return
        is_from_feed = row.evidence.routes.get("variants") == FEED
        fed = {} if is_from_feed else {v[0]: v for v in row.evidence.said.get(FEED, {}).get("variants", ()) if v[0]}
        for variant in row.variants:
            _, fed_price, fed_stock = fed.get(variant.sku, (None, None, None))
            is_shown = "price" in mark.confirmed_fields and among(variant.price, [price or 0])
            agreeing = {
                "sku": variant.sku in fed,
                "price": among(variant.price, [fed_price]) if fed_price else is_shown,
                "availability": variant.availability
                and fed_stock
                and (variant.availability in UNAVAILABLE) == (fed_stock in UNAVAILABLE),
            }
            if confirmed := [name for name, agrees in agreeing.items() if agrees]:
                mark.confirmed_variants[variant.variant_id] = confirmed
            if fed_price and variant.price and not agreeing["price"] and FEED in verified.supported["price"]:
                said = _text(variant.price), FEED, _text(fed_price)
                mark.doubts.append(Doubt("price", *said, variant_id=variant.variant_id))
        if any(doubt.variant_id for doubt in mark.doubts):
            mark.stale_fields.append("variants")

    def _ask(self, verified: VerifiedRow, question: Question) -> bool | None:
        """The second look's ruling, or None if it has yet to be made."""
        if (ruling := self.rulings.upheld.get(question.key)) is None:
            verified.open.append(question)
        return ruling

    def _is_unfetched(self, row: Row) -> bool:
        return self.can_fetch and row.now.seen and row.product_id not in self.rulings.fetched


def _has_gained_words(row: Row) -> bool:
    """Whether the name is yesterday's and more, as with a badge in the heading, and no witness has followed."""
    now, old = row.now.name, row.before.name if row.before else None
    stated = {said.get("name") for said in row.evidence.said.values()}
    return bool(now and old and old != now and old in now and now not in stated)


def _text(value: Any) -> str | None:
    if isinstance(value, list):
        return ", ".join(map(str, map(_text, value[:5])))
    return f"{value:.4f}".removesuffix("00") if isinstance(value, float) else value
