FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-liberation fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.txt README.md /src/
COPY include/stocktake /src/include/stocktake
COPY plugins/stocktake_airflow /src/plugins/stocktake_airflow
RUN pip install --no-cache-dir --constraint /src/requirements.txt "/src[celery,s3]" && rm -r /src

# Writable by any user, as docker-compose.yaml runs the image as the owner of the home folder.
RUN install -d -m 1777 /opt/airflow /opt/airflow/logs
COPY dags /opt/airflow/dags
ENV AIRFLOW_HOME=/opt/airflow HOME=/opt/airflow USER=airflow STOCKTAKE_SITES=/sites
WORKDIR /opt/airflow
USER 50000
