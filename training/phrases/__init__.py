"""Trains the phrase model from the lexicon. docs/phrase-model.md says how."""
