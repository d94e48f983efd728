"""Made-up price boxes, in which the role of every amount is known."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from training.elements.speaker import Speaker

_CLASSES = {
    "price": "price product-price amount cost price-final special-price sale-price now regular-price money",
    "former": "old-price was-price compare-at-price list-price regular-price price--non-sale rrp strike",
    "lowest_30_days": "omnibus-price lowest-price",
    "net": "price-excluding-tax price-net ex-vat",
    "gross": "price-including-tax price-gross inc-vat",
    "member": "member-price club-price",
    "coupon": "coupon-price voucher",
    "payment_method": "pix-price cash-price",
    "subscription": "subscription-price selling-plan",
    "multibuy": "multibuy promo badge",
    "quantity_break": "tier-price bulk",
    "instalment": "installment finance monthly",
    "unit_price": "unit-price price-per-unit",
    "deposit": "deposit eco-tax",
    "add_on": "add-on warranty protection",
    "shipping": "shipping delivery-cost",
    "saving": "saving you-save discount",
    "used": "used-price",
}
# How often a box has each kind of amount beside its price.
_SHARES = {
    "former": 0.36, "net": 0.16, "range": 0.06, "lowest_30_days": 0.05, "member": 0.06, "coupon": 0.06,
    "payment_method": 0.05, "subscription": 0.05, "multibuy": 0.06, "quantity_break": 0.06, "instalment": 0.12,
    "unit_price": 0.08, "deposit": 0.03, "add_on": 0.07, "shipping": 0.14, "used": 0.03, "seller": 0.02, "total": 0.03,
    "options": 0.03, "spare": 0.05, "currency": 0.02, "number": 0.04,
}  # fmt: skip
CONDITIONAL = ("member", "coupon", "payment_method", "subscription", "multibuy")
_WITHOUT_PRICE = ("shipping", "add_on", "instalment", "saving", "total")


@dataclass
class Line:
    """One amount and its words."""

    role: str
    value: Decimal
    phrase: str = "{}"
    tag: str = "span"
    named: str = ""  # The role that its class names, if any.
    attributes: str = ""
    control: str = ""
    follows: str = ""  # HTML that stays right behind the amount.
    sign: str | None = None


class PriceBox:
    """`html` shows the amounts whose roles are in `roles`. `price` is None in a box that has only other amounts."""

    def __init__(self, speaker: Speaker, amount: float, naming: float) -> None:
        self._speaker, self._random, self._amount, self._naming = speaker, speaker.random, amount, naming
        self._chance, self._pick, self._locale = speaker.chance, speaker.pick, speaker.locale
        self._shared_class = self._pick("price", "price", "amount", "", "price price--withoutTax") * (naming > 0)
        self._splits = self._pick(*[""] * 6, "sign", "cents", "outside")
        self._wraps, self._labels_below = self._chance(0.65), self._chance(0.3)
        self._is_signed = self._chance(0.95)
        self.roles: dict[Decimal, str] = {}
        self._tables: list[str] = []
        self._main = Line("price", self._value(1, "price"), self._price_phrase(), named="price")
        self.price: Decimal | None = self._main.value
        self._lines = [self._main]
        kinds = [kind for kind, share in _SHARES.items() if self._chance(share)][:4]
        if self._chance(0.1):
            self.price, self._lines, self.roles = None, [], {}
            kinds = self._random.sample(_WITHOUT_PRICE, self._random.randint(0, 2))
        for kind in kinds:
            getattr(self, f"_add_{kind}", lambda kind=kind: self._add_lower(kind))()
        rivals = [line for line in self._lines if line.role in (*CONDITIONAL, "net", "instalment", "unit_price")]
        self._largest = self._random.choice(rivals) if rivals and self._chance(0.4) else self._main
        self.html = self._laid_out()

    def _value(self, factor: float, role: str) -> Decimal:
        value = max(self._locale.value(self._amount * factor), self._locale.value(0.05))
        while value in self.roles:
            value += self._locale.value(0.07)
        self.roles[value] = role
        return value

    def _say(self, role: str, count: int | None = None, percent: int | None = None) -> str:
        phrase = self._speaker.say(f"role_{role}", count, percent, surely=self.price is None)
        phrase = phrase if phrase.count("{}") == 1 else phrase.replace("{}", "") + " {}"
        return phrase + f" {self._speaker.nonsense()}" * self._chance(0.08)

    def _add(self, role: str, factor: float, phrase: str, first: float = 0.3, **looks: str) -> Line:
        line = Line(role, self._value(factor, role), phrase, **{"named": role, **looks})
        self._lines.insert(0 if self._chance(first) else len(self._lines), line)
        return line

    def _price_phrase(self) -> str:
        """Mostly none. A price's words may also speak of tax, shipping or a saving."""
        self.price = Decimal(1)
        kind = self._random.choices(("", "price", "gross", "range", "unit_price", "net"), (50, 28, 12, 5, 2, 3))[0]
        phrase = self._say(kind) if kind else "{}"
        if self._chance(0.08):
            return self._pick("60 x 30 cm", "500 ml", "XL", self._speaker.nonsense(1, 2)) + " {}"
        if self._chance(0.35 if kind == "gross" else 0.06):
            other = self._pick("shipping", "shipping", "saving", "add_on", "deposit")
            phrase += self._pick(", ", " ", " &amp; ", " + ") + self._speaker.remark(f"role_{other}").lower()
        elif self._chance(0.04):
            phrase += self._pick(" &amp; ", " + ", " ") + f"{self._speaker.say('free')} {self._speaker.say('dispatch')}"
        return phrase

    def _plain_main(self, worded: float) -> None:
        self._main.phrase = self._say("price") if self._chance(worded) else "{}"

    def _add_former(self) -> None:
        percent = self._random.choice((5, 10, 15, 20, 25, 30, 33, 40, 50, 60, 70))
        factor = 100 / (100 - percent) if self._chance(0.5) else self._random.uniform(1.04, 2.2)
        factor = self._random.choice((1.1, 1.2, 1.2, 1.25)) if self._chance(0.2) else factor  # As if by a tax.
        percent = round(100 - 100 / factor)
        mark = self._random.choices(("tag", "style", "words", "class", "sheet"), (35, 8, 27, 15, 15))[0]
        line = self._add("former", factor, self._say("former") if mark == "words" or self._chance(0.2) else "{}", 0.55)
        line.tag = self._pick("del", "s", "strike") if mark == "tag" else "span"
        line.attributes = ' style="text-decoration:line-through"' * (mark == "style")
        line.named = "former!" if mark == "class" else "" if mark == "sheet" else "former"
        if mark in ("sheet", "class") and line.phrase == "{}":
            self._plain_main(0.15)
        elif mark == "sheet":
            line.phrase = self._say("price")
            self._main.named = "price!"
        if self._chance(0.15):
            self._main.phrase = self._say(self._pick("gross", "gross", "net"))
        elif factor == 1.25 and self._lines[-1] is line and self._chance(0.5):
            line.follows = " " + self._speaker.remark("role_gross")
        if self._chance(0.35):
            worded = self._pick("-{}", "({})", "{} " + self._speaker.nonsense(1, 1), *[self._say("saving")] * 2)
            self._main.follows = f" <i>{worded.replace('{}', f'{percent}%')}</i>"
        if mark == "class" and self._chance(0.3):
            self._main.named = "price!"
        if self._chance(0.3):
            self._add("saving", factor - 1, self._pick(self._say("saving", percent=percent), "-{}"), 0.15)
        if self._chance(0.1):  # Once more, for screen readers.
            self._lines += [replace(line, tag="span", attributes="", phrase=self._say("former")), replace(self._main)]

    def _add_net(self) -> None:
        rate = self._random.choice((5, 7, 8, 10, 19, 20, 20, 21, 22, 23, 25, 27))
        worded = self._random.choices(("net", "both", "gross", "names"), (33, 30, 29, 8))[0]
        phrase = self._say("net", percent=rate) if worded in ("net", "both") else "{}"
        line = self._add("net", 100 / (100 + rate), phrase, 0.5)
        self._main.phrase = self._say("gross", percent=rate) if worded in ("gross", "both") else "{}"
        self._main.named = "gross"
        if worded == "gross" and self._lines[0] is line and self._chance(0.6):
            self._main.phrase = f"({self._main.phrase})"
        if worded == "names":
            line.named, self._main.named = "net!", "gross!"
        if self._chance(0.08):
            self._add("other", rate / (100 + rate), self._speaker.say("tax") + ": {}", 0)
        marked = (other for other in self._lines if other.tag != "span" or other.named == "former!")
        former = next((other for other in marked if other.role == "former"), None)
        if former and self._chance(0.8):
            value = self._value(float(former.value / self._main.value) * 100 / (100 + rate), "other")
            former.phrase = self._main.phrase
            self._lines.insert(self._lines.index(former), replace(former, role="other", value=value, phrase=phrase))

    def _add_range(self) -> None:
        high = Line("other", self._value(self._random.uniform(1.1, 4), "other"), named="price")
        self._main.follows = self._pick(" – ", " - ", "-", "～", f" {self._speaker.say('range_to', surely=True)} ")
        self._main.follows += self._shown(high)

    def _add_lower(self, role: str) -> None:
        """A price that not everyone gets, or that is for something else."""
        percent = self._random.choice((3, 5, 10, 10, 15, 20, 25, 30))
        factor = 1 - percent / 100 if self._chance(0.6) else self._random.uniform(0.6, 0.97)
        if role in ("lowest_30_days", "seller", "total"):
            factor = self._random.uniform(0.75, 3 if role == "total" else 1.5)
        elif role == "coupon" and self._chance(0.25):
            factor = self._random.uniform(0.05, 0.3)
        line = self._add("other" if role == "total" else role, factor, self._say(role, percent=percent), 0.4)
        line.named = "price" if self._chance(0.3) else line.named
        if role in CONDITIONAL and factor == 1 - percent / 100 and self._chance(0.25):
            line.follows = f" ({percent}% {self._speaker.nonsense(1, 1)})"
        if role in CONDITIONAL and self._chance(0.5):  # The price is then called regular, or the one without.
            self._main.phrase = self._say(self._pick("price", "price", "former"))
        if role in CONDITIONAL and self._chance(0.7 if role == "subscription" else 0.08):
            is_chosen = self._chance(0.2)
            line.control = f"<input type=radio{' checked' * is_chosen}>"
            self._main.control = f"<input type=radio{' checked' * (not is_chosen)}>"

    def _add_multibuy(self) -> None:
        count = self._random.randint(2, 6)
        factor = self._random.uniform(0.62, 0.95) * (count if self._chance(0.6) else 1)
        line = self._add("multibuy", factor, self._say("multibuy", count), 0.45)
        if factor < 1 and str(count) in line.phrase and self._chance(0.4):
            self._main.phrase = line.phrase.replace(str(count), "1")

    def _add_quantity_break(self) -> None:
        counts = sorted(self._random.sample((3, 5, 10, 12, 20, 25, 50, 100, 250), self._random.randint(1, 4)))
        unit = self._pick("", "", " " + self._speaker.say("piece"))
        worded = self._say("quantity_break", 77).replace("77", "@")
        style = self._pick(
            "@+", "@ - ~", "≥ @", self._speaker.nonsense(1, 1) + " @", self._speaker.nonsense(1, 1) + " ~"
        )
        worded = worded if "@" in worded and self._chance(0.4) else style + unit + " {}"
        rows, factor = [], 1.0
        for count, following in zip([1, *counts], [*counts, 1000], strict=True):
            phrase = worded.replace("@", str(count)).replace("~", str(following - 1))
            value = self._main.value if count == 1 else self._value(factor, "quantity_break")
            rows.append(Line("price" if count == 1 else "quantity_break", value, phrase))
            factor *= self._random.uniform(0.82, 0.97)
        if self._chance(0.35):
            self._lines.remove(self._main)
            self._main = rows[0]
        elif self._chance(0.6):
            del rows[0]
        rows = rows[:: -1 if self._chance(0.15) else 1]
        if self._main not in self._lines and self._chance(0.3):  # The headline quotes the largest quantity's price.
            cheapest = min(row.value for row in rows)
            self._lines.insert(0, Line("quantity_break", cheapest, self._say("range"), named="price"))
        if self._chance(0.3):
            self._tables.append(self._wide_table(rows))
            return
        head = f"<tr><th>{self._speaker.nonsense(1, 1)}<th>{self._speaker.remark('role_price')}" * self._chance(0.6)
        layout = self._pick("row", "row", "item")
        body = "".join(self._written(row, layout) for row in rows)
        self._tables.append(f"<table>{head}{body}</table>" if layout == "row" else f"<ul>{body}</ul>")

    def _wide_table(self, rows: list[Line]) -> str:
        """The quantities side by side, or with a further column for the total or the price by measure."""
        cell = self._pick("td", "th")
        counts = [f"<{cell}>{row.phrase.replace('{}', '')}</{cell}>" for row in rows]
        prices = [f"<td>{self._shown(row)}</td>" for row in rows]
        heads = [f"<th>{self._speaker.nonsense(1, 1)}</th>", f"<th>{self._speaker.remark('role_price')}</th>"]
        if self._chance(0.4):
            return f"<table><tr>{heads[0]}{''.join(counts)}<tr>{heads[1]}{''.join(prices)}</table>"
        size = self._random.choice((0, 0, 0.4, 1.33, 2, 5))
        role, body = "unit_price" if size else "other", ""
        for row, count, price in zip(rows, counts, prices, strict=True):
            times = size or int(re.findall(r"\d+", count)[0])
            value = row.value if times == 1 else self._value(times * float(row.value / self.price), role)
            body += f"<tr>{count}{price}<td>{self._shown(Line(role, value))}{' / 1 kg' * bool(size)}</td>"
        title = self._speaker.remark("role_total") if self._chance(0.5) and not size else self._speaker.nonsense(1, 2)
        return f"<table><tr>{''.join(heads)}<th>{title}</th>{body}</table>"

    def _add_instalment(self) -> None:
        count = self._random.choice((3, 4, 4, 6, 10, 12, 12, 24, 36))
        interest = self._random.uniform(1.03, 1.3) if self._chance(0.35) else 1
        self._add("instalment", interest / count, self._say("instalment", count), 0.35)

    def _add_unit_price(self) -> None:
        factor = self._random.choice((0.05, 0.1, 0.2, 0.4, 0.5, 0.8, 1.33, 2, 2.5, 4, 5, 10, 20))
        written = self._pick("{}/kg", "({} / l)", "{} / 100 g", "(1 kg = {})", "{}/m²")
        self._add("unit_price", factor, written if self._chance(0.35) else self._say("unit_price"))
        if self._main.phrase != "{}":
            self._plain_main(0.7)
        if self._chance(0.3):  # For a pack, a roll, a box.
            pack = self._speaker.nonsense(1, 2).lower()
            self._main.phrase = self._pick(f"{{}} {pack}", f"{{}} / {pack}", f"{pack} (2.22 m²): {{}}")

    def _add_charge(self, role: str, *amounts: float) -> Line:
        return self._add(role, self._random.choice(amounts) / self._amount, self._say(role))

    def _add_deposit(self) -> None:
        self._add_charge("deposit", 0.08, 0.15, 0.25, 0.5, 1.5, 3.3)

    def _add_shipping(self) -> None:
        self._add_charge("shipping", 2.99, 3.95, 4.9, 6.5, 9.99, 15, 29, 39, 50, 75, 100, 150)

    def _add_saving(self) -> None:
        self._add_charge("saving", 5, 10, 20)

    def _add_add_on(self) -> None:
        line = self._add_charge("add_on", 1.5, 2.99, 4.9, 9.99, 14.5, 19.99, 49)
        line.control = self._pick("", "", "<input type=checkbox>", "<input type=checkbox>", "<input type=radio>")
        if self._chance(0.3 + 0.3 * bool(line.control)):
            line.phrase = self._speaker.nonsense(1, 4) + self._pick(
                " +{}", " (+{})", " {}" if line.control else " + {}"
            )

    def _add_options(self) -> None:
        """Sizes or finishes, each with a surcharge."""
        control = self._pick("", "<input type=radio>", "<input type=radio>")
        for size in range(2, self._random.randint(3, 6)):
            name = self._pick(f"{size}00 x {size}50 mm", f"{size} {self._speaker.nonsense(1, 1)}", f"{size}00 W")
            self._add("add_on", size * 0.07, name + self._pick(" + {}", " (+{})"), 0, control=control, named="")

    def _add_spare(self) -> None:
        """A sample, a spare part or another size."""
        factor = self._random.choice((0.05, 0.1, 0.15, 0.25, 1.3, 1.7))
        self._add("other", factor, self._pick("{} @", "@ {}").replace("@", self._speaker.nonsense(1, 2)), 0, named="")

    def _add_currency(self) -> None:
        line = self._add("other", self._random.uniform(0.2, 5), self._pick("({})", "/ {}", "≈ {}", "{}"), 0, named="")
        line.sign = "CHF {}"

    def _add_number(self) -> None:
        """A rating or a measure that looks like money."""
        line = self._add("other", self._random.uniform(0.1, 5) / self._amount, "{}", 0.5, named="")
        line.sign = "{}"

    def _shown(self, line: Line) -> str:
        digits = self._locale.digits(line.value)
        money = line.sign or (self._locale.money if self._is_signed else "{}")
        outside = ""
        if self._splits == "sign":
            digits = f"<b>{digits}</b>"
        elif self._splits and len(self._locale.marks) > 1 and money.endswith("}") and line is self._main:
            whole, cents = digits[:-3], self._pick(digits[-2:], digits[-3:])
            digits, outside = (
                (whole, f"<sup>{cents}</sup>") if self._splits == "outside" else (f"{whole}<sup>{cents}</sup>", "")
            )
        role = line.named.rstrip("!")
        is_named = role in _CLASSES and (line.named.endswith("!") or self._chance(self._naming * 0.5))
        names = self._pick(*_CLASSES[role].split()) if is_named else ""
        names = "special-price" if line.named == "price!" else names
        look = (
            "now"
            if line is getattr(self, "_largest", None)
            else {"former": "old", "price": "price"}.get(line.role, "extra")
        )
        shared = self._shared_class * (line.sign != "{}" and self._chance(0.85))
        start = f'<{line.tag} class="{shared} {names}" data-role="{look}"{line.attributes}>'
        if (
            line.tag == "span"
            and line is not self._main
            and not is_named
            and not line.attributes
            and self._chance(0.25)
        ):
            return money.format(digits)
        return f"{start}{money.format(digits)}</{line.tag}>{outside}"

    def _written(self, line: Line, layout: str) -> str:
        """The line's HTML, with its words beside the amount or in lines of their own."""
        before, _, after = line.phrase.partition("{}")
        shown = self._shown(line) + line.follows
        if layout == "row":
            return f"<tr><td>{line.control}{before}</td><td>{shown}{after}</td></tr>"
        if before.strip()[-1:].isalpha() and not after and self._chance(0.3):
            before = before.rstrip() + ": "
        if layout == "stacked":
            inner = f"<div>{before}</div>" * bool(before) + f"<div>{shown}</div>" + f"<div>{after}</div>" * bool(after)
            if before and not after and ":" not in before and self._labels_below:
                inner = f"<div>{shown}</div><div>{before}</div>"
            return f"<div>{line.control}{inner}</div>" if line.control or self._wraps else inner
        wrap = self._pick("{}", "<span>{}</span>", "<small>{}</small>")
        inner = wrap.format(before) * bool(before) + shown + wrap.format(after) * bool(after)
        inner = f"<label>{line.control} {inner}</label>" if line.control else inner
        if layout == "inline":
            inner = f"({inner})" if line.role not in ("price", "former") and self._chance(0.4) else inner
            return self._pick(inner, f"<span>{inner}</span>") + self._pick(" ", " ", " ", " ", ", ", " | ", "<br>")
        return f"<li>{inner}</li>" if layout == "item" else f"<div>{inner}</div>"

    def _filler(self) -> str:
        """A line with no amount. It may have a role's words all the same."""
        kind = self._random.choices(("nonsense", "stock", "remark", "numbers"), (3, 2, 3, 2))[0]
        if kind == "remark":
            role = self._pick(*("shipping", "gross", "saving") * 4, "member", "payment_method")
            return f"<p>{self._speaker.remark(f'role_{role}')}</p>"
        numbers = (
            f"{self._speaker.nonsense(1, 2)} {self._pick('1', '2', '12', '500 ml', '60 x 30 cm', '(14)', 'A-1042')}"
        )
        said = self._speaker.say("stock_in_stock") if kind == "stock" else self._speaker.nonsense(1, 7)
        return f"<p>{numbers if kind == 'numbers' else said}</p>"

    def _laid_out(self) -> str:
        usual = self._random.choices(("block", "inline", "stacked", "row", "mixed"), (25, 18, 19, 8, 30))[0]
        parts = [self._filler() * self._chance(0.25)]
        for line in self._lines:
            is_close = line.role in ("price", "former", "net")
            layout = (
                self._pick("inline", "inline" if is_close else "block", "block", "stacked")
                if usual == "mixed"
                else usual
            )
            parts += [
                self._written(line, layout),
                self._filler() * (layout in ("block", "stacked") and self._chance(0.15)),
            ]
        if self.price and self._chance(0.05):
            stale = Line("other", self._value(self._random.uniform(0.3, 2), "other"), attributes=" hidden")
            parts.insert(self._chance(0.5) * len(parts), f"<div>{self._shown(stale)}</div>" * (usual != "row"))
        body = f"{parts[0]}<table>{''.join(parts[1:])}</table>" if usual == "row" else "".join(parts)
        return f"<div>{body}</div>" + "".join(self._tables) + self._filler() * self._chance(0.4)
