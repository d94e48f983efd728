from dataclasses import replace

from stocktake.extract.product import Extractor


def test_the_chosen_parser_gives_lxmls_record_for_every_real_page(induced):
    plain = Extractor(replace(induced.rules, parser="lxml"))
    assert induced.records == [plain.extract(page) for page in induced.site.pages]
