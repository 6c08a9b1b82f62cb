# Put POSTGRES_PASSWORD and POSTBODE_SECRET in a file .env beside this one: see docs/running.md.

x-postbode: &postbode
  build: .
  init: true
  stop_grace_period: 40s
  environment:
    DATABASE_URL: postgres://postbode:${POSTGRES_PASSWORD:?set it in .env}@postgres/postbode
    POSTBODE_SECRET: ${POSTBODE_SECRET:?set it in .env}
    POSTBODE_WORKER_PORT: '3001'
    PUBLIC_URL: ${PUBLIC_URL:-http://localhost:3000}
    POSTBODE_ALLOWED_ORIGINS: ${POSTBODE_ALLOWED_ORIGINS:-}
    POSTBODE_METRICS_TOKEN: ${POSTBODE_METRICS_TOKEN:-}
    SMTP_URL: ${SMTP_URL:-}
    MAIL_FROM: ${MAIL_FROM:-}
    OIDC_ISSUER: ${OIDC_ISSUER:-}
    OIDC_CLIENT_ID: ${OIDC_CLIENT_ID:-}
    OIDC_CLIENT_SECRET: ${OIDC_CLIENT_SECRET:-}
    LOG_LEVEL: ${LOG_LEVEL:-}
  volumes:
    - ./products:/app/products:ro
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    command: postgres -c shared_buffers=256MB -c max_wal_size=2GB
    environment:
      POSTGRES_USER: postbode
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username postbode
      interval: 2s
      retries: 30

  migrate:
    <<: *postbode
    command: migrate
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *postbode
    command: web
    restart: unless-stopped
    ports:
      - 127.0.0.1:3000:3000
    healthcheck:
      test: >-
        node -e "fetch('http://127.0.0.1:3000/readyz').then(r => process.exit(r.ok ? 0 : 1))"

  worker:
    <<: *postbode
    command: worker
    restart: unless-stopped
    healthcheck:
      test: >-
        node -e "fetch('http://127.0.0.1:3001/healthz').then(r => process.exit(r.ok ? 0 : 1))"

volumes:
  database:
