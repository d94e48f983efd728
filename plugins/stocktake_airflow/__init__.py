"""Stocktake's operators, DAG factory and view for Airflow."""
