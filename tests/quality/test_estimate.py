from stocktake.quality.annotated import AnnotatedPage
from stocktake.quality.estimate import estimate_pairs
from stocktake.quality.facts import Fact
from stocktake.record import Record, Spec

SHEET = [Spec("ISBN", "9780000000002"), Spec("Pages", "320"), Spec("Binding", "Cloth")]
DELIVERY = [Spec("Delivery", "2 days"), Spec("Returns", "30 days")]
BYLINE = Fact("By", "Ann Lee", near=frozenset({"By", "Add to cart"}))
IN_SHEET = [Fact(spec.name, spec.value, near=frozenset(spec.name for spec in SHEET)) for spec in SHEET[:2]]


def estimate(annotated, facts, extracted):
    sample = [AnnotatedPage(place, None, annotated, facts) for place in range(6)]
    tally = estimate_pairs(sample, [Record("", specs=extracted)] * 6, min_pages=5).tally
    return tally.precision, tally.recall


def test_a_known_fact_outside_the_specifications_is_not_owed():
    assert estimate(SHEET, [BYLINE, IN_SHEET[0]], SHEET) == (1, 1)
    assert estimate(DELIVERY, [BYLINE, *IN_SHEET], SHEET) == (1, 1)


def test_known_facts_expose_a_wrong_block_that_the_annotation_shares():
    assert estimate(DELIVERY, [BYLINE, *IN_SHEET], DELIVERY)[1] == 0


def test_a_block_that_the_annotator_is_unsure_of_is_neither_owed_nor_wrong():
    def estimated(annotated, extracted):
        sample = [AnnotatedPage(place, None, annotated, [], possible=annotated + DELIVERY) for place in range(6)]
        return estimate_pairs(sample, [Record("", specs=extracted)] * 6, min_pages=5)

    assert estimated(SHEET, SHEET).tally.f1 == estimated(SHEET, SHEET + DELIVERY).tally.f1 == 1
    assert estimated(SHEET, DELIVERY).tally.recall == 0
    assert (estimated([], DELIVERY).unfounded, estimated([], SHEET).unfounded) == (0, 1)
