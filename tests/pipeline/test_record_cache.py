"""Records follow the code: a mended reader reaches pages that have not changed."""

from stocktake.fingerprint import folder_digest
from stocktake.pipeline import shards


def test_unchanged_pages_are_read_again_by_other_code(learnt, monkeypatch):
    read, real = [], shards.read_with_evidence
    monkeypatch.setattr(shards, "read_with_evidence", lambda page, *rest: read.append(page) or real(page, *rest))
    assert learnt.next() == 0
    assert not read
    monkeypatch.setattr(shards, "code_digest", lambda: "mended")
    assert learnt.next() == 0
    assert len(read) == len(learnt.shop.products)
    learnt.assert_right()


def test_the_digest_follows_sources_and_data_but_not_compiled_files(tmp_path):
    digests = []
    for name, content in [("a.py", "1"), ("a.py", "2"), ("words/en.toml", ""), ("__pycache__/a.pyc", "")]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
        digests.append(folder_digest(tmp_path))
    assert len(set(digests[:3])) == 3
    assert digests[3] == digests[2]
