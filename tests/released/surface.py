"""Lists the public surface of the installed Stocktake. `python -m tests.released.surface` prints it for a fixture."""

import argparse
import importlib
import inspect
import tempfile

from stocktake import api
from stocktake.catalog.database import rebuild
from stocktake.cli import COMMANDS
from stocktake.sites.model import Site
from stocktake.storage import open_store
from stocktake_airflow import catalog_asset, stocktake_dags


def flags(parser, command):
    yield f"command {command}"
    for action in parser._actions:
        names = action.option_strings or [f"<{action.dest}>"]
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from flags(inner, f"{command} {name}")
        elif action.dest != "help":
            yield from (f"flag {command} {name}" for name in names)
            yield from (f"flag {command} {names[-1]} {choice}" for choice in action.choices or ())


def commands():
    for name in COMMANDS:
        importlib.import_module(f"stocktake.cli.{name}").add_arguments(parser := argparse.ArgumentParser())
        yield from flags(parser, name)


def functions():
    for function in (api.induce, api.extract, api.open_catalog, api.Rules.load, stocktake_dags, catalog_asset):
        for place, name in enumerate(inspect.signature(function).parameters):
            yield f"argument {function.__name__} {place} {name}"


def site_keys(schema, definitions, path="site"):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    for name, inner in schema.get("properties", {}).items():
        yield f"key {path}.{name}"
        yield from site_keys(inner, definitions, f"{path}.{name}")
    yield from (f"key {path} {choice}" for choice in schema.get("enum", ()))
    for inner in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from site_keys(inner, definitions, path)


def catalog():
    with tempfile.TemporaryDirectory() as home:
        rebuild(open_store(home))
        with api.open_catalog(home) as connection:
            own = "database_name = current_database() AND schema_name = 'main' AND NOT internal"
            columns = f"SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE {own}"
            yield from (f"column {view}.{name} {kind}" for view, name, kind in connection.execute(columns).fetchall())
            macros = f"SELECT function_name, parameters FROM duckdb_functions() WHERE {own}"
            yield from (f"macro {name}({', '.join(names)})" for name, names in connection.execute(macros).fetchall())


def surface():
    schema = Site.model_json_schema()
    return sorted({*commands(), *functions(), *site_keys(schema, schema["$defs"]), *catalog()})


if __name__ == "__main__":
    print("\n".join(surface()))
