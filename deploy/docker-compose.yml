# The service on one machine. Its secrets have no defaults: see docs/how-to/run-a-fleet.md.
name: apitest

x-apitest: &apitest
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment: &environment
    APITEST_DATABASE_URL: postgresql://apitest:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}@postgres:5432/apitest
    APITEST_BROKER_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in deploy/.env}@redis:6379/0
    # The workers share the machine's memory, so they must agree on its name.
    APITEST_HOST_NAME: ${APITEST_HOST_NAME:-compose}
    APITEST_LOG_FORMAT: json
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-check: &check
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 30s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: ["postgres", "-c", "max_connections=400"]
    environment:
      POSTGRES_USER: apitest
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=apitest"]

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that must outlive it.
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?set REDIS_PASSWORD in deploy/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD in deploy/.env}
    healthcheck:
      <<: *check
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]

  migrate:
    <<: *apitest
    command: ["migrate"]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  controller:
    <<: *apitest
    command: ["controller", "--metrics", "0.0.0.0:9808"]
    ports: ["127.0.0.1:${METRICS_PORT:-9808}:9808"]
    healthcheck:
      <<: *check
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9808/metrics')"]

  worker-cpu:
    <<: *apitest
    command: ["worker", "--devices", "cpu"]
    healthcheck:
      <<: *check
      test: ["CMD-SHELL", "apitest doctor --servers-only | grep -q 'worker for default.cpu.'"]

  worker-gpu:
    <<: *apitest
    profiles: ["gpu"]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: torch,s3,workloads
        PADDLE: paddlepaddle-gpu>=3.0
        PIP_ARGUMENTS: ${GPU_PIP_ARGUMENTS:-}
        PREPARE_ARGUMENTS: ${GPU_PREPARE_ARGUMENTS:-}
    command: ["worker", "--devices", "gpu"]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: ["gpu", "utility", "compute"]
    healthcheck:
      <<: *check
      test: ["CMD-SHELL", "apitest doctor --servers-only | grep -q 'worker for default.gpu.'"]

  web:
    <<: *apitest
    command: ["web", "--address", "0.0.0.0", "--port", "8555"]
    environment:
      <<: *environment
      # One login serves the pages and Flower.
      APITEST_WEB_AUTH: ${FLOWER_USER:-admin}:${FLOWER_PASSWORD:?set FLOWER_PASSWORD in deploy/.env}
    ports: ["127.0.0.1:${WEB_PORT:-8555}:8555"]
    healthcheck:
      <<: *check
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8555/healthcheck')"]

  flower:
    <<: *apitest
    command: ["flower", "--address", "0.0.0.0", "--port", "5555"]
    environment:
      <<: *environment
      APITEST_FLOWER_AUTH: ${FLOWER_USER:-admin}:${FLOWER_PASSWORD:?set FLOWER_PASSWORD in deploy/.env}
      APITEST_WEB_URL: ${APITEST_WEB_URL:-http://127.0.0.1:${WEB_PORT:-8555}}
    ports: ["127.0.0.1:${FLOWER_PORT:-5555}:5555"]
    healthcheck:
      <<: *check
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:5555/healthcheck')"]

volumes:
  postgres:
