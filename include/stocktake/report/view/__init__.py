"""The catalog in a browser: one small server-rendered application, for Airflow's UI and for `stocktake view`."""
