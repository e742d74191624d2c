services:
  server:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000
    environment:
      MAPLEDGER_DATABASE_URL: postgresql://mapledger@database/mapledger
      # Apart from the URL, where it would have to be escaped.
      PGPASSWORD: ${OWNER_PASSWORD:?choose a password for the database's owner}
      # These come from .env or the shell, and stay unset if they are in neither.
      MAPLEDGER_PUBLIC_URL:
      MAPLEDGER_TRUSTED_PROXIES:
      MAPLEDGER_OSM_URL:
      MAPLEDGER_OSM_CLIENT_ID:
      MAPLEDGER_OSM_CLIENT_SECRET:
      MAPLEDGER_SMTP__HOST:
      MAPLEDGER_SMTP__SENDER:
      MAPLEDGER_SMTP__SECURITY:
      MAPLEDGER_SMTP__PORT:
      MAPLEDGER_SMTP__USERNAME:
      MAPLEDGER_SMTP__PASSWORD:
      MAPLEDGER_SMTP__CA_FILE:
      MAPLEDGER_SMTP__HELO_NAME:
    depends_on:
      database:
        condition: service_healthy

  database:
    # PostGIS publishes its own image only for amd64. PostgreSQL's image and packages are there for arm64 too.
    build:
      dockerfile_inline: |
        FROM postgres:18-trixie
        RUN apt-get update && apt-get install -y --no-install-recommends postgresql-18-postgis-3 \
            postgresql-18-postgis-3-scripts && rm -rf /var/lib/apt/lists/*
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database's superuser}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?choose a password for the database's owner}
    configs:
      - source: owner
        target: /docker-entrypoint-initdb.d/20_mapledger.sql
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # By TCP, which stays closed until the first set-up is done.
      test: pg_isready --host 127.0.0.1
      interval: 2s
      retries: 60

configs:
  owner:
    content: |
      \getenv password OWNER_PASSWORD
      CREATE ROLE mapledger LOGIN PASSWORD :'password';
      CREATE DATABASE mapledger OWNER mapledger;
      \connect mapledger
      CREATE EXTENSION postgis;

volumes:
  database:
