from dataclasses import replace

from stocktake.extract.product import Extractor


def test_the_fast_path_gives_the_plain_record_for_every_real_page(induced):
    plain = Extractor(replace(induced.rules, parser="lxml"))
    fast = Extractor(induced.rules)
    fast.study(pages := induced.site.pages)
    assert [fast.extract(page) for page in pages] == induced.records == [plain.extract(page) for page in pages]
