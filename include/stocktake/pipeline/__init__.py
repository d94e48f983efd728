"""The steps of a night, which join the other packages. Each is safe to repeat."""
