"""An HTTP client that takes as little as can be of the cores that it shares with the server."""

import asyncio
import re
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import orjson

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@asynccontextmanager
async def plain_connection(url, token):
    """A function that runs an operation on one kept-alive connection, and gives its one top field."""
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    head = (
        f"POST /graphql HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {token}\r\n"
        "Content-Type: application/json\r\nContent-Length: "
    ).encode()

    async def call(query, **variables):
        body = orjson.dumps({"query": query, "variables": variables})
        writer.write(b"%b%d\r\n\r\n%b" % (head, len(body), body))
        length = int(_LENGTH.search(await reader.readuntil(b"\r\n\r\n"))[1])
        answer = orjson.loads(await reader.readexactly(length))
        assert "errors" not in answer, answer
        (value,) = answer["data"].values()
        return value

    try:
        yield call
    finally:
        writer.close()
