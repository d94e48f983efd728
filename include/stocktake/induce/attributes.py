"""Which of the knowledge base's feature names a shop uses in its descriptions."""

from __future__ import annotations

from collections.abc import Sequence

from stocktake.extract.attributes import find_attributes
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.knowledge.base import KnowledgeBase
from stocktake.rules.model import RuleSet


def attribute_names(rules: RuleSet, pool: Sequence[Document], knowledge: KnowledgeBase) -> dict[str, str]:
    """Entries for `canonical_names`. The rule file carries them, so that extraction needs no knowledge base."""
    extractor = Extractor(RuleSet(rules.of("description")))
    known = frozenset(knowledge.feature_names)
    descriptions = filter(None, (extractor.read(document).description for document in pool))
    found = (attribute for description in descriptions for attribute in find_attributes(description, known))
    return {attribute.name: attribute.canonical_name or attribute.name for attribute in found}
