"""A run in a few lines of words."""

from __future__ import annotations

from stocktake.catalog.runs import Run


def summary_lines(run: Run) -> list[str]:
    details = run.details
    lines = [f"{run.site}, {run.day}: {run.status}" + (f", because {run.reason}." if run.reason else ".")]
    if "columns" in details:  # A price list.
        lines += [f"  {run.products:,} products; columns:", *(f"    {column}" for column in details["columns"])]
        return lines + [f"  note: {note}" for note in details["warnings"]]
    if "figures" not in details:
        return lines
    lines += found_lines(run)
    lines.append(f"  rules {run.rules_version}: " + "; then ".join(attempt["how"] for attempt in details["attempts"]))
    lines += [f"  note: {note}" for note in [*details["fetch"].get("notes", []), *details["warnings"]]]
    if run.stale_fields:
        lines.append(f"  published, but these keep their last good values, marked stale: {', '.join(run.stale_fields)}")
    elif not details["published"]:
        lines.append("  nothing was published; the last good catalog stays")
    if details["can_be_accepted"]:
        lines.append(f"  if the shop really changed, run: stocktake accept {run.site}")
    return lines


def found_lines(run: Run) -> list[str]:
    figures, lines = run.details["figures"], []
    lines.append(
        f"  {figures['products']} products, {figures['filled']['price']} with a price; {figures['pairs']} pairs; "
        f"{figures['variants']} variants; {figures['errors']} unreadable pages"
    )
    if figures["evidence"]:
        shown = ("unknown" if figure is None else f"{figure:.2f}" for figure in (run.precision, run.recall))
        lines.append("  specifications: precision {}, recall {}, by {}".format(*shown, figures["evidence"]))
    elif not figures["pairs"]:
        lines.append("  no pairs: no block of specifications was found on this site's pages")
    return lines
