from pathlib import Path

from tests.released.surface import surface


def test_all_that_was_released_is_still_there():
    released = {line for file in Path(__file__).parent.glob("surface-*.txt") for line in file.read_text().splitlines()}
    assert "flag run --limit" in released
    assert sorted(released.difference(surface())) == []
