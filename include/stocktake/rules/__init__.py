"""The one rule model, its file format and its engine. No I/O."""
