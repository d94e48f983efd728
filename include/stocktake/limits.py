"""Limits on what one page may cost. Each lies well above what real shops send."""

MIB = 1024 * 1024

PAGE_BYTES = 16 * MIB  # As transferred or stored.
DECOMPRESSED_BYTES = 32 * MIB
NESTING_DEPTH = 2048  # libxml2's own ceiling.
SITEMAP_BYTES = 64 * MIB  # Decompressed. The protocol allows 50 MiB.
REDIRECTS = 10
URL_LENGTH = 4096
RENDER_SECONDS = 30
REGEX_SECONDS = 1.0
