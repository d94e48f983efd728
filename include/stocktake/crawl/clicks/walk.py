"""Visiting each possible combination of a page's options."""

from __future__ import annotations

from stocktake.crawl.clicks.candidates import NUMBER, Choice
from stocktake.crawl.clicks.controls import Survey, survey
from stocktake.crawl.clicks.states import State, state_of
from stocktake.crawl.clicks.tab import OptionTab

_PRESSES_PER_COMBINATION = 10
_SPARE_PRESSES = 20
_DEEPEST = 6

Combination = dict[str, str]


class Walk:
    """Depth first. Controls are found afresh after each press, since a choice may change or add the later ones."""

    def __init__(self, tab: OptionTab, start: Survey, most: int) -> None:
        self.visited: list[State] = []
        self.is_cut_short = False
        self._tab = tab
        self._start = self._now = start
        self._most = most
        self._presses_left = _PRESSES_PER_COMBINATION * most + _SPARE_PRESSES
        self._shows_choice = {name for name, control in start.controls.items() if control.chosen}
        self._pressed: Combination = {}

    async def run(self, chosen: Combination | None = None) -> None:
        chosen = chosen or {}
        name = next((name for name in self._now.controls if name not in chosen), None)
        if name is None or len(chosen) == _DEEPEST:
            if chosen:
                self.visited.append(state_of(chosen, self._now))
            return
        for label in [choice.label for choice in self._now.controls[name].choices]:
            if len(self.visited) >= self._most or self._presses_left <= 0:
                self.is_cut_short = True
                return
            if await self._reach(chosen, name, label):
                await self.run(chosen | {name: label})

    async def _reach(self, chosen: Combination, name: str, label: str) -> bool:
        """A later option's present value may be what rules this one out, so that is undone before giving up."""
        if await self._choose(chosen | {name: label}):
            return True
        later = [other for other in self._now.controls if other not in chosen and other != name and self._value(other)]
        if not later:
            return False
        if not any(control.chosen for other, control in self._start.controls.items() if other in later):
            await self._restart()
            return await self._choose(chosen | {name: label})
        for other in later:
            for detour in self._labels(other):
                if await self._choose(chosen | {other: detour}) and await self._choose(chosen | {name: label}):
                    return True
        return False

    async def _choose(self, wanted: Combination) -> bool:
        for name, label in wanted.items():
            if self._value(name) != label and not await self._press(name, label):
                return False
        return all(self._value(name) == label for name, label in wanted.items())

    async def _press(self, name: str, label: str) -> bool:
        choice = self._choice(name, label)
        if choice is None or choice.disabled or self._presses_left <= 0:
            return False
        self._presses_left -= 1
        await self._press_and_look(choice)
        if choice.struck_out:
            return self._value(name) == label
        if self._value(name) != label and (name in self._shows_choice or name not in self._pressed):
            await self._tab.rest()  # The page is slow, or its scripts had not yet taken over.
            await self._look()
            again = self._choice(name, label)
            if again and not again.selected and not again.disabled and not self.visited:
                await self._press_and_look(again)
        self._pressed[name] = label
        return self._value(name) == label

    async def _press_and_look(self, choice: Choice) -> None:
        await self._tab.press(int(choice.element.get(NUMBER) or -1))
        await self._look()

    def _value(self, name: str) -> str | None:
        """What the control shows as chosen; if it never shows that, what was last pressed."""
        control = self._now.controls.get(name)
        if control is None:
            return None
        return control.chosen if name in self._shows_choice else self._pressed.get(name)

    def _choice(self, name: str, label: str) -> Choice | None:
        control = self._now.controls.get(name)
        return control.choice(label) if control else None

    def _labels(self, name: str) -> list[str]:
        control = self._now.controls.get(name)
        return [choice.label for choice in control.choices if not choice.disabled] if control else []

    async def _look(self) -> None:
        self._now = survey(await self._tab.snapshot())
        self._shows_choice |= {name for name, control in self._now.controls.items() if control.chosen}

    async def _restart(self) -> None:
        self._presses_left -= 1
        self._pressed = {}
        await self._tab.restart()
        await self._look()
