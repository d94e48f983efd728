"""A run in a few lines of words."""

from __future__ import annotations

from collections.abc import Iterator

from stocktake.catalog.runs import Run

_TOLD_FIELDS = ("name", "price", "regular_price", "availability", "variants")
_PAGE_COUNTS = {
    "errors": "unreadable pages",
    "failed_pages": "pages that were not their product's, so its row is held",
    "dropped_pages": "pages that are no products",
}


def summary_lines(run: Run) -> list[str]:
    details = run.details
    lines = [f"{run.site}, {run.day}: {run.status}" + (f", because {run.reason}." if run.reason else ".")]
    if "columns" in details:  # A price list.
        lines += [f"  {run.products:,} products; columns:", *(f"    {column}" for column in details["columns"])]
        return lines + [f"  note: {note}" for note in details["warnings"]]
    if "figures" not in details:
        return lines
    lines += [*found_lines(run), *_verified_lines(run)]
    lines.append(f"  rules {run.rules_version}: " + "; then ".join(attempt["how"] for attempt in details["attempts"]))
    lines += [f"  note: {note}" for note in _notes(run)]
    if run.stale_fields:
        lines.append(f"  published, but these keep their last good values, marked stale: {', '.join(run.stale_fields)}")
    elif not details["published"]:
        lines.append("  nothing was published; the last good catalog stays")
    if details["can_be_accepted"]:
        lines.append(f"  if the shop really changed, run: stocktake accept {run.site}")
    return lines


def found_lines(run: Run) -> list[str]:
    figures = run.details["figures"]
    counts = [
        f"{figures['products']} products, {figures['filled']['price']} with a price",
        f"{figures['pairs']} pairs",
        f"{figures['variants']} variants",
        *(f"{figures[name]} {words}" for name, words in _PAGE_COUNTS.items() if name == "errors" or figures.get(name)),
    ]
    lines = ["  " + "; ".join(counts)]
    if run.precision is not None or run.recall is not None:
        shown = ("unknown" if figure is None else f"{figure:.2f}" for figure in (run.precision, run.recall))
        lines.append("  specifications: precision {}, recall {}, by {}".format(*shown, figures["evidence"]))
    elif run.agreement is not None:
        lines.append(f"  specifications: agreement {run.agreement:.2f}, with {figures['evidence']}")
    elif not figures["pairs"]:
        lines.append("  no pairs: no block of specifications was found on this site's pages")
    return lines


def _verified_lines(run: Run) -> Iterator[str]:
    for name, shares in run.shares.items():
        if name in _TOLD_FIELDS or shares["confirmed"] or shares["held"]:
            yield f"  {name}: " + ", ".join(f"{share:.1%} {status}" for status, share in shares.items())
    if "complete" in run.details["figures"] and "discovery" in run.details["fetch"]:
        state = {True: "complete", False: "incomplete", None: "not known to be complete"}[run.complete]
        yield f"  catalog: {state}" + (f", about {run.completeness:.0%} found" if run.completeness else "")


def _notes(run: Run) -> list[str]:
    details = run.details
    notes = ["induction was forced"] * bool(details.get("forced_induction"))
    if details.get("limit"):
        notes.append(f"the run was limited to {details['limit']} pages")
    return [*notes, *details.get("mended", []), *details["fetch"].get("notes", []), *details["warnings"]]
