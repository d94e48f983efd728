"""The catalog in other people's formats."""
