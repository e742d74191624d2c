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
      MAPLEDGER_PUBLIC_URL:
      MAPLEDGER_TRUSTED_PROXIES:
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgis/postgis:18-3.6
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
