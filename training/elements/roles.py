"""Fitting the role model. It sees only generated price boxes, so every real shop is new to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from stocktake.extract.readers.amount_features import RELATIONS, Features, own_features, relations, wording_of
from stocktake.extract.readers.amount_roles import SIDE_ROLES, predict
from stocktake.extract.readers.amounts import ShownAmount, amounts_in
from stocktake.html.tree import LxmlTree, parse_lxml
from stocktake.model import Model, matrix
from stocktake.text import phrases
from training.elements.learners import fit_linear, fit_on_top
from training.elements.locales import LOCALES, Locale
from training.elements.offers import PriceBox
from training.elements.speaker import KNOWN_SHARES, Speaker
from training.export import linear_model

BOXES = 20_000
_TREES = {"price": 220, "former": 100}
_SMALLEST_WEIGHT = 0.05
_BY_ROLE = {f"{where}_{role}" for where in ("own", "near", "previous", "next") for role in phrases.ROLES}
# Features that can only count for, or only against, being the price.
_FOR = (
    "plain plainer signed checked own_group_plain own_group_gross class_current struck_higher starts_range tier_above"
)
_AGAINST = """struck hidden checkbox after_plus after_minus bare_number ends_range tier_below is_saving counted_part
    own_group_former own_group_net own_group_conditional own_group_instalment own_group_unit own_group_charge
    group_conditional group_instalment group_charge group_net class_former class_member
    below_said_gross rival rival_checked"""


class Box(NamedTuple):
    amounts: list[ShownAmount]
    roles: list[str]


def boxes(seeds: range, known: float | None = None, locales: Sequence[Locale] = LOCALES) -> Iterator[Box]:
    """With `known`, that share of the phrases is the lexicon's and the rest nonsense."""
    for seed in seeds:
        random = Random(f"box {seed}")
        speaker = Speaker(random, random.choice(locales), random.choice(KNOWN_SHARES) if known is None else known)
        box = PriceBox(
            speaker, round(random.lognormvariate(3.8, 1.2) + 3, random.choice((0, 2))), random.choice((0, 0.5, 1))
        )
        name = f"<{(tag := speaker.pick('h1', 'h1', 'h2'))}>{speaker.nonsense(2, 6)}</{tag}>" * speaker.chance(0.6)
        button = f"<button>{speaker.say('buy')}</button>" * speaker.chance(0.5)
        tree = LxmlTree(root := parse_lxml(f"<body><div>{name}{box.html}{button}</div></body>"))
        amounts = amounts_in(tree, root, tree.contents(root))
        roles = [box.roles.get(shown.amount.value, "other") for shown in amounts]
        if box.price is None or "price" in roles:
            yield Box(amounts, roles)


def fit_roles() -> dict[str, Model]:
    made = list(boxes(range(BOXES)))
    roles = np.array([role for box in made for role in box.roles])
    own = [own_features(wording_of(shown)) for box in made for shown in box.amounts]
    general = [name for name in own[0] if name not in _BY_ROLE]
    models = {"plain": fit_linear(general, matrix(own, general), roles == "price")}
    rows = [row for box in made for row in _rows(box, models["plain"])]
    names = [*general, *RELATIONS]
    table, is_other = matrix(rows, names), roles != "price"
    directions = dict.fromkeys(_FOR.split(), 1) | dict.fromkeys(_AGAINST.split(), -1)
    models["price"] = fit_on_top(names, table, roles == "price", _TREES["price"], directions)
    models["former"] = fit_on_top(names, table[is_other], roles[is_other] == "former", _TREES["former"], {"struck": 1})
    is_side = is_other & (roles != "former")
    return models | _fit_sides([row for row, wanted in zip(rows, is_side, strict=True) if wanted], roles[is_side])


def _rows(box: Box, plain: Model) -> list[Features]:
    own = [own_features(wording_of(shown)) for shown in box.amounts]
    related = relations(box.amounts, [round(chance, 1) for chance in plain.probabilities(own)])
    return [one | other for one, other in zip(own, related, strict=True)]


def _fit_sides(rows: list[Features], roles: np.ndarray) -> dict[str, Model]:
    """One softmax regression, stored as a linear model for each role."""
    names = [name for name in rows[0] if "group_" not in name]
    fitted = LogisticRegression(C=0.5, max_iter=200).fit(csr_matrix(matrix(rows, names)), roles)
    models = {}
    for role, slopes, bias in zip(fitted.classes_, fitted.coef_, fitted.intercept_, strict=True):
        kept = np.flatnonzero(abs(slopes) >= _SMALLEST_WEIGHT)
        models[str(role)] = linear_model([names[column] for column in kept], slopes[kept], bias)
    return {role: models[role] for role in SIDE_ROLES}


def score_roles(models: dict[str, Model], known: float, locales: Sequence[Locale] = LOCALES) -> str:
    """On generated boxes that training did not see."""
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for box in boxes(range(BOXES, BOXES + 1000), known, locales):
        found = [predict(models, row) for row in _rows(box, models["plain"])]
        total["roles"] += len(found)
        right["roles"] += sum(phrases.likeliest(roles) == role for roles, role in zip(found, box.roles, strict=True))
        if "price" in box.roles and len(set(box.roles)) > 1:
            total["price among several"] += 1
            right["price among several"] += box.roles[int(np.argmax([roles["price"] for roles in found]))] == "price"
    return "  ".join(f"{name} {right[name] / count:.3f} of {count}" for name, count in total.items())
