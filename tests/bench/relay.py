"""A relay in front of PostgreSQL that counts round trips on the wire, whatever the driver makes of a call."""

import asyncio
from contextlib import asynccontextmanager, closing, suppress
from tempfile import TemporaryDirectory

import psycopg
from psycopg.conninfo import make_conninfo


class Relay:
    def __init__(self, host, port, url):
        self.url = url
        self.round_trips = 0
        self._host, self._port = host, port

    async def carry(self, from_client, to_client):
        if self._host.startswith("/"):
            from_server, to_server = await asyncio.open_unix_connection(_socket_path(self._host, self._port))
        else:
            from_server, to_server = await asyncio.open_connection(self._host, self._port)
        last_speaker = from_server

        async def pump(reader, writer):
            nonlocal last_speaker
            with closing(writer), suppress(ConnectionError):
                while data := await reader.read(2**16):
                    if reader is from_client and last_speaker is from_server:
                        self.round_trips += 1
                    last_speaker = reader
                    writer.write(data)
                    await writer.drain()

        await asyncio.gather(pump(from_client, to_server), pump(from_server, to_client))


@asynccontextmanager
async def counting_relay(url):
    with psycopg.connect(url) as connection:
        host, port = connection.info.host, connection.info.port
    with TemporaryDirectory(prefix="relay-") as folder:
        relay = Relay(host, port, make_conninfo(url, host=folder, port=port))
        async with await asyncio.start_unix_server(relay.carry, _socket_path(folder, port)):
            yield relay


def _socket_path(folder, port):
    return f"{folder}/.s.PGSQL.{port}"
