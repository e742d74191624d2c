FROM python:3.11-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends nodejs npm
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /source
COPY . .
# `uv sync` keeps to the tested versions in pyproject.toml.
RUN UV_PROJECT_ENVIRONMENT=/opt/mapledger uv sync --no-dev --no-editable --no-managed-python --link-mode copy

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home mapledger
COPY --from=build /opt/mapledger /opt/mapledger
ENV PATH=/opt/mapledger/bin:$PATH
USER 10001
WORKDIR /home/mapledger
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/readyz')"]
# The embedded database would vanish with the container.
ENTRYPOINT ["sh", "-c", ": \"${MAPLEDGER_DATABASE_URL:?set it to a PostgreSQL with PostGIS}\" && exec mapledger \"$@\"", "mapledger"]
CMD ["serve", "--host", "0.0.0.0"]
