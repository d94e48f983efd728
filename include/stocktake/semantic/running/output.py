"""A harvest in the format that was asked for."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.write import node_objects, write_graph
from stocktake.semantic.running.crawl import Harvest


def write_harvest(harvest: Harvest, syntax: formats.Format) -> bytes:
    if syntax is not formats.JSON:
        return write_graph(harvest.graph, syntax)
    return _json(
        {
            "products": [record.to_dict() for record in harvest.records if record.page_type == "product"],
            "resources": node_objects(harvest.graph.relabelled()),
            "pages": [asdict(visit) for visit in harvest.visits],
            "skipped": harvest.skipped_counts,
            "notes": list(harvest.notes),
        }
    )


def write_page(harvest: Harvest, syntax: formats.Format) -> bytes:
    """For one page, JSON is its record, as `stocktake extract` writes it, with the graph beside the fields."""
    if syntax is not formats.JSON:
        return write_graph(harvest.graph, syntax)
    record = harvest.records[0].to_dict() if harvest.records else {"url": harvest.visits[0].url}
    return _json({**record, "resources": node_objects(harvest.graph.relabelled()), "notes": list(harvest.notes)})


def _json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"
