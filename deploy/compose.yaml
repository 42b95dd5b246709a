# Two replicas on PostgreSQL, at 127.0.0.1:8080 and 8081:
#   export REGRESSD_API_KEY=$(openssl rand -hex 24) POSTGRES_PASSWORD=$(openssl rand -hex 24)
#   docker compose -f deploy/compose.yaml up --build
name: regressd

services:
  regressd:
    build: ..
    environment:
      REGRESSD_API_KEY: ${REGRESSD_API_KEY:?choose a key}
      REGRESSD_STORE: postgres://regressd:${POSTGRES_PASSWORD:?choose a password}@postgres/regressd
      REGRESSD_LOG_FORMAT: json
    ports:
      - 127.0.0.1:8080-8081:8080
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 2G
    read_only: true
    cap_drop: [ALL]
    # Longer than --drain-timeout.
    stop_grace_period: 25s
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: regressd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes:
      - models:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, regressd]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  models:
