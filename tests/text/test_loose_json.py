import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake.text.loose_json import loads


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": "x\ny",}', {"a": "x\ny"}),
        ('//<![CDATA[\n{"a": 1};\n//]]>', {"a": 1}),
        ('/*<![CDATA[*/{"a": 1}/*]]>*/', {"a": 1}),
        ('<!-- {"a": 1} -->', {"a": 1}),
        ("{&quot;a&quot;: &quot;b&quot;}", {"a": "b"}),
        ("{a: 'it\\'s', b: !0, c: f(1, 2), // why\n d: [1,,2]}", {"a": "it's", "b": True, "c": None, "d": [1, 2]}),
        ('{"a": "The 27" screen, "big" too", "b": 2}', {"a": 'The 27" screen, "big" too', "b": 2}),
        ('{"a": "27"", "b": 2}', {"a": '27"', "b": 2}),
        ('{"a": "x"\n "b": 2}', {"a": "x", "b": 2}),
        ('{"a": , "b": "c:\\d"}', {"a": None, "b": "c:d"}),
        ('{"upc": 036000291452}', {"upc": "036000291452"}),
        ('{"a": {"b": 1', {"a": {"b": 1}}),
        ('{"a": 1}{"a": 2},{"a": 3}', [{"a": 1}, {"a": 2}, {"a": 3}]),
        ("alert(1)", None),
        ("[" * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_reads_what_pages_hold(text, value):
    assert loads(text) == value


@given(st.dictionaries(st.text(), st.recursive(st.integers() | st.text() | st.none(), st.lists, max_leaves=6)))
def test_valid_json_is_unchanged(value):
    assert loads(json.dumps(value)) == value


@given(st.text("{}[]\"':,\\/*a1 \n(", max_size=30))
def test_any_text_ends_in_a_container_or_none(text):
    assert isinstance(loads("{" + text), (dict, list, type(None)))
