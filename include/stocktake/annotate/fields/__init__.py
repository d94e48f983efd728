"""Finding a product's fields on one page, and turning what several pages show into rules."""
