from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stocktake.text import lexicon
from stocktake.text.availability import parse_availability
from stocktake.text.phrases import ROLES, STATES, amount_roles, buy_wording, likeliest, stock_states

# Model-labelled wordings that the lexicon does not list, some in languages that it lacks: language, meaning, text.
UNLISTED = [row.split("\t") for row in Path(__file__).with_name("unlisted_phrases.tsv").read_text("utf-8").splitlines()]


def role_of(phrase):
    return likeliest(amount_roles(*phrase.split("{}")))


def test_roles_of_unlisted_wordings():
    cases = [(text, role) for _, role, text in UNLISTED if "{}" in text]
    assert not {text for text, _ in cases}.intersection(lexicon.entries(*(f"role_{role}" for role in ROLES)))
    wrong = [(text, role_of(text)) for text, role in cases if role_of(text) != role]
    assert len(wrong) <= 0.3 * len(cases), wrong
    assert sum(found != "none" for _, found in wrong) <= 0.15 * len(cases), wrong


def test_stock_in_unlisted_wordings():
    cases = [(text, name) for _, name, text in UNLISTED if "{}" not in text]
    wrong = [(text, found) for text, name in cases if str(found := parse_availability(text)) != name]
    assert len(wrong) <= 0.15 * len(cases), wrong
    assert "InStock" not in {found for _, found in wrong}


@pytest.mark.parametrize("role", ROLES)
def test_the_shipped_model_knows_the_lexicons_roles(role):
    phrases = lexicon.entries(f"role_{role}")[::3]
    assert sum(role_of(phrase) == role for phrase in phrases) >= 0.9 * len(phrases)


@pytest.mark.parametrize("state", STATES)
def test_the_shipped_model_knows_the_lexicons_states(state):
    phrases = lexicon.entries(f"stock_{state}")[::3]
    assert sum(likeliest(stock_states(phrase)) == state for phrase in phrases) >= 0.9 * len(phrases)


@pytest.mark.parametrize(
    ("text", "buys"),
    [("ADD TO BASKET", True), ("Į krepšelį", True), ("Pre-order", True), ("Add to wish list", False), ("XL", False)],
)
def test_buy_buttons(text, buys):
    assert (buy_wording(text) > 0.5) == buys


def test_no_words_mean_nothing():
    assert amount_roles("", " ")["none"] == stock_states("—")["none"] == 1


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(st.characters(exclude_categories=()), max_size=200), st.text(max_size=20))
def test_any_text_gives_probabilities(before, after):
    for names, found in (ROLES, amount_roles(before, after)), (STATES, stock_states(before)):
        assert tuple(found) == names
        assert sum(found.values()) == pytest.approx(1, abs=1e-4)
