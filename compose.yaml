# Put POSTGRES_PASSWORD, POSTBODE_SECRET and any other setting in a file .env beside this one.
# See docs/guides/deploying.md.

x-postbode: &postbode
  build: .
  init: true
  stop_grace_period: 40s
  env_file: .env
  environment:
    DATABASE_URL: ${DATABASE_URL:-postgres://postbode:${POSTGRES_PASSWORD}@postgres/postbode}
    POSTBODE_SECRET: ${POSTBODE_SECRET:?set it in .env}
    PUBLIC_URL: ${PUBLIC_URL:-http://localhost:${PORT:-3000}}
    # Inside a container these are fixed. In .env, they say what it is connected to on the host.
    HOST: 0.0.0.0
    PORT: '3000'
    POSTBODE_WORKER_PORT: '3001'
    POSTBODE_PRODUCTS: /app/products
  volumes:
    - type: bind
      source: ${POSTBODE_PRODUCTS:-./products}
      target: /app/products
      read_only: true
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
      - ${HOST:-127.0.0.1}:${PORT:-3000}:3000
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
