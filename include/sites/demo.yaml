# The shop that `stocktake demo`, `make run` and `make airflow` serve on this machine.
name: demo
source: http://127.0.0.1:8470/
knowledge: demo-knowledge.jsonl
