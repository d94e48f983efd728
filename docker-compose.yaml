# Airflow with Celery workers. `scripts/compose-env` writes the secrets to .env; docs/deployment.md has the rest.
name: stocktake

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 90s

# Workers run shops' scripts, so they get neither Airflow's database nor its keys.
x-worker-environment: &worker-environment
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__LOAD_EXAMPLES: "False"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CELERY__BROKER_URL: "redis://:${REDIS_PASSWORD:?run scripts/compose-env}@redis:6379/0"
  AIRFLOW__CELERY__RESULT_BACKEND: "redis://:${REDIS_PASSWORD:?run scripts/compose-env}@redis:6379/1"
  AIRFLOW__CELERY__WORKER_CONCURRENCY: "${STOCKTAKE_WORKER_SLOTS:-4}"
  # Longer than any task, or Redis hands a running one to a second worker.
  AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT: "172800"
  STOCKTAKE_ALERTS: "${STOCKTAKE_ALERTS:-}"
  STOCKTAKE_HOME: "${STOCKTAKE_S3_HOME:-/data}"

x-airflow: &airflow
  build: .
  user: "${STOCKTAKE_UID:?run scripts/compose-env}:0"
  init: true
  restart: unless-stopped
  # What site files refer to as ${NAME}, and the AWS_… settings of an S3 home.
  env_file:
    - path: secrets.env
      required: false
  environment: &environment
    <<: *worker-environment
    AIRFLOW__CORE__FERNET_KEY: "${FERNET_KEY:?run scripts/compose-env}"
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /opt/airflow/passwords.json
    AIRFLOW__API__SECRET_KEY: "${API_SECRET:?run scripts/compose-env}"
    AIRFLOW__API_AUTH__JWT_SECRET: "${JWT_SECRET:?run scripts/compose-env}"
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: "postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?run scripts/compose-env}@postgres/airflow"
    # Airflow fails a task that is queued for three times this long, as when a worker is lost.
    AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT: "14400"
  volumes:
    - ./include/sites:/sites:ro
    - ./include:/include:ro
    - ./.stocktake:/data
    - logs:/opt/airflow/logs
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?run scripts/compose-env}"
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      interval: 5s
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]

  redis:
    image: redis:7.2
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: "${REDIS_PASSWORD:?run scripts/compose-env}"
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?run scripts/compose-env}"]
    healthcheck:
      <<: *health
      interval: 5s
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  migrate:
    <<: *airflow
    restart: "no"
    command: [airflow, db, migrate]
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *airflow
    environment:
      <<: *environment
      ADMIN_PASSWORD: "${ADMIN_PASSWORD:?run scripts/compose-env}"
    command:
      - sh
      - -c
      - >-
        python -c 'import json, os; print(json.dumps({"admin": os.environ["ADMIN_PASSWORD"]}))'
        > /opt/airflow/passwords.json && exec airflow api-server
    ports:
      - "127.0.0.1:${PORT:-8080}:8080"
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/version')"]

  scheduler:
    <<: *airflow
    # It hands out no more tasks than there are slots, so that the others wait as scheduled, which never times out.
    command:
      - sh
      - -c
      - >-
        AIRFLOW__CORE__PARALLELISM=$$((${STOCKTAKE_PARALLELISM:-${STOCKTAKE_WORKERS:-2} * ${STOCKTAKE_WORKER_SLOTS:-4}}))
        exec airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  worker:
    <<: *airflow
    environment: *worker-environment
    command: [airflow, celery, worker, --skip-serve-logs]
    shm_size: 1gb
    stop_grace_period: 5m
    deploy:
      replicas: "${STOCKTAKE_WORKERS:-2}"
    depends_on:
      api-server:
        condition: service_healthy
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - celery --app airflow.providers.celery.executors.celery_executor.app inspect ping -d "celery@$$(hostname)"

volumes:
  postgres:
  logs:
