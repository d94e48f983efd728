"""An Airflow DAG for each site file in include/sites (or $STOCKTAKE_SITES), and one for each knowledge base."""

import os
from pathlib import Path

from stocktake_airflow import stocktake_dags

globals().update(stocktake_dags(os.environ.get("STOCKTAKE_SITES") or Path(__file__).parent.parent / "include/sites"))
