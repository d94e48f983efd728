"""Canonical names: which of the knowledge base's features a shop's name for a pair stands for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from rapidfuzz.fuzz import token_set_ratio

from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.record import Spec
from stocktake.text.quantities import normalised, parse_value, same_value
from stocktake.text.quantities_units import unaccented

_MIN_AGREEMENT = 0.6
_MIN_EVIDENCE = 1.5
_CLEAR_LEAD = 1.2
_ALIKE_NAMES = 0.75


@dataclass(slots=True)
class _Agreement:
    """Of one page name with one feature."""

    pages: int = 0
    weights: dict[str, float] = field(default_factory=dict)  # By value: the same one again proves little more.

    def add(self, value: str, weight: float) -> None:
        self.pages += 1
        self.weights[value] = min(self.weights[value] + weight / 3, 2 * weight) if value in self.weights else weight


def learn_names(
    pages: Iterable[tuple[list[Spec], KnownProduct | None]], knowledge: KnowledgeBase | None, locale: str | None
) -> dict[str, str]:
    """Page name to feature name, where both are spelt alike or their values agree on matched products."""
    if not knowledge:
        return {}
    spellings = {_spelling(name): name for name, _ in reversed(knowledge.feature_names.most_common())}
    names: dict[str, str] = {}
    agreements: dict[str, dict[str, _Agreement]] = defaultdict(lambda: defaultdict(_Agreement))
    meetings: Counter[tuple[str, str]] = Counter()
    for specs, product in pages:
        names.update((spec.name, spellings[key]) for spec in specs if (key := _spelling(spec.name)) in spellings)
        if product:
            meetings.update((name, feature) for name in {spec.name for spec in specs} for feature in product.features)
            for spec, feature, weight in _agreeing(specs, product, locale, knowledge.locale_of(product)):
                agreements[spec.name][feature].add(spec.value, weight)
    evidence = {
        (name, feature): _evidence(name, feature, agreement)
        for name, features in agreements.items()
        for feature, agreement in features.items()
        if agreement.pages >= _MIN_AGREEMENT * meetings[name, feature]
    }
    return _clear_winners(evidence) | names


def _spelling(name: str) -> str:
    return "".join(letter for letter in unaccented(normalised(name).casefold()) if letter.isalnum()) or name


def _agreeing(
    specs: list[Spec], product: KnownProduct, locale: str | None, known_locale: str | None
) -> Iterable[tuple[Spec, str, float]]:
    for spec in specs:
        features = [
            name for name, value in product.features.items() if same_value(spec.value, value, locale, known_locale)
        ]
        typed = parse_value(spec.value, locale)
        # Yes, no and small counts agree by chance.
        is_common = typed is not None and typed.unit is None and abs(typed.number or 0) < 10
        for feature in features:
            yield spec, feature, (0.35 if is_common else 1.0) / len(features) ** 0.5


def _evidence(name: str, feature: str, agreement: _Agreement) -> float:
    likeness = token_set_ratio(unaccented(name.casefold()), unaccented(feature.casefold())) / 100
    return sum(agreement.weights.values()) + (likeness if likeness >= _ALIKE_NAMES else 0)


def _clear_winners(evidence: dict[tuple[str, str], float]) -> dict[str, str]:
    """Each name's best feature, unless another is about as good, or the feature fits another name far better."""
    by_name: dict[str, list[tuple[float, str]]] = defaultdict(list)
    best_of_feature: dict[str, float] = defaultdict(float)
    for (name, feature), amount in evidence.items():
        by_name[name].append((amount, feature))
        best_of_feature[feature] = max(best_of_feature[feature], amount)
    winners = {}
    for name, features in by_name.items():
        (amount, feature), *others = sorted(features, reverse=True)
        is_clear = not others or amount >= _CLEAR_LEAD * others[0][0]
        if is_clear and amount >= max(_MIN_EVIDENCE, best_of_feature[feature] / 2):
            winners[name] = feature
    return winners
