"""What made-up pages say of their stock, truly or not."""

from __future__ import annotations

from training.elements.speaker import Speaker

OWN_LINE = "data-stock-line"  # Marks the product's own statements. No feature reads it.
_WORDINGS = {
    "InStock": ("in_stock", "in_stock", "in_stock", "limited"),
    "OutOfStock": ("out_of_stock", "out_of_stock", "out_of_stock", "back_soon", "not_orderable", "notify_me"),
    "PreOrder": ("pre_order",),
    "BackOrder": ("back_order",),
    "Discontinued": ("discontinued",),
    "InStoreOnly": ("store_only",),
}


class Stock:
    """`truth` is what a shopper would take from `lines`, `control` and `stated`, the markup's claim."""

    def __init__(self, speaker: Speaker, buy: str, has_names: bool, has_sheet: bool) -> None:
        self._speaker, self._chance, self._pick = speaker, speaker.chance, speaker.pick
        self._has_names, self._has_sheet, self._buy = has_names, has_sheet, buy
        state = speaker.random.choices(list(_WORDINGS), (50, 32, 8, 5, 3, 2))[0]
        self.truth: str | None = state
        self.stated = state if self._chance(0.45) else None
        self.below = ""
        has_line = self._chance(0.5 if state == "InStock" else 0.8)
        self._wording = self._pick(*_WORDINGS[state])
        self.lines = self._line(self._wording, own=True) * has_line
        if state in ("OutOfStock", "Discontinued"):
            self._sell_out(has_line)
        elif state == "InStoreOnly":
            self.control, self.truth = "", state if has_line or self.stated else None
        else:
            self._sell(state, has_line)

    def _say(self, wording: str) -> str:
        return self._speaker.say(f"stock_{wording}", surely=True)

    def _line(self, wording: str, own: bool = False, more: str = "") -> str:
        is_named = self._has_names and self._chance(0.7 if own else 0.2)
        label = f"<b>{self._speaker.say('stock')}:</b> " * self._chance(0.25 * own)
        tag, name = self._pick("p", "div", "span"), self._pick("stock", "availability") * is_named
        text = self._say(wording) + f". {self._speaker.nonsense(1, 3)}." * self._chance(0.15)
        if is_named and wording in _WORDINGS["OutOfStock"] and self._chance(0.4):
            name += self._pick(" out-of-stock", " unavailable", " sold-out")
            text = self._speaker.nonsense(3, 5) if own and self._chance(0.3) else text
        if label and self._chance(0.3):
            return f"<ul><li{f' {OWN_LINE}' * own}{more}>{self._speaker.say('stock')}: {text}</li></ul>"
        return f'<div>{label}<{tag} class="{name}"{f" {OWN_LINE}" * own}{more}>{text}</{tag}></div>'

    def _button(self, text: str, disabled: bool = False, own: bool = False) -> str:
        return f"<button{' disabled' * disabled}{f' {OWN_LINE}' * own}>{text}</button>"

    def _sell(self, state: str, has_line: bool) -> None:
        kind = self._speaker.random.choices(("live", "disabled", "none"), (80, 8, 12))[0]
        self.control = self._button(self._buy, kind == "disabled") * (kind != "none")
        if state == "PreOrder" and self._chance(0.5):
            self.control, has_line = self._button(self._say("pre_order"), own=True), True
        if self.stated and state != "InStock" and has_line and self._chance(0.5):
            self.stated = "InStock"
        elif self.stated and kind == "live" and self._chance(0.1 if has_line else 0.03):
            self.stated = "OutOfStock"
        if not has_line and not self.stated:
            self.truth = "InStock" if kind == "live" else None
        if kind == "live":
            self._mislead()
        if self._has_sheet and (kind == "live" or self.stated) and self._chance(0.3):  # For a script to show.
            wordings = self._speaker.random.sample((*_WORDINGS["OutOfStock"], "back_order", "discontinued"), 2)
            self.lines += "".join(self._line(one, more=' data-role="reserve"') for one in wordings[self._chance(0.6) :])

    def _mislead(self) -> None:
        """Words of another state that are about one size, a branch, or nothing yet."""
        none, other = self._say("out_of_stock"), self._say(self._pick("pre_order", "back_order", "back_soon"))
        tag = self._pick("button", "li", "label")
        sizes = "".join(
            f"<{tag}>{size}</{tag}>" for size in (f"S {self._pick(f'– {none}', f'<i>{none}</i>')}", "M", "L")
        )
        traps = (
            f'<div class="{"sizes" * self._has_names}">{sizes}</div>',
            self._line("store_only"),
            f'<p><a href="/faq">{self._pick(none, other)}{self._pick("? ", " ")}{self._speaker.nonsense(0, 3)}</a></p>',
            f"<p>{self._speaker.nonsense(2, 4)} {self._pick(none, other).lower()}{self._pick('', '.', '?')}</p>",
            f'<a href="#">{self._say("notify_me")}</a>',
        )
        self.lines += "".join(trap for trap in traps if self._chance(0.07))
        prose = f"{self._speaker.nonsense(2, 6)} {self._pick(none, other).lower()} {self._speaker.nonsense(1, 4)}."
        self.below = f"<p>{prose}</p>" * self._chance(0.1)

    def _sell_out(self, has_line: bool) -> None:
        kind = self._speaker.random.choices(("none", "disabled", "says so", "notify", "live"), (35, 25, 15, 13, 12))[0]
        self.control = {
            "none": "",
            "says so": self._button(self._say("out_of_stock"), disabled=True, own=True),
            "notify": self._button(self._say("notify_me"), own=True),
        }.get(kind, self._button(self._buy, kind == "disabled"))
        is_said = has_line or kind in ("says so", "notify")
        if kind == "live" and not has_line:
            self.lines = self._line("out_of_stock", own=True)
        elif not is_said and not self.stated:
            self.truth = None
        if self.stated and is_said and kind != "live" and self._chance(0.45):
            self.stated = "InStock"
        if is_said and kind != "live" and self._chance(0.5 if self._wording == "not_orderable" else 0.1):
            self.lines = self._line("in_stock") + self.lines
