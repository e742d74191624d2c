"""Thousands of subscribers in one process, with just enough of WebSocket to leave the CPU to the server.

It reads its orders as a line of JSON, and prints a line when all have caught up. After one more line of input,
it waits for the last action and prints what arrived.
"""

import asyncio
import resource
import sys
import time
from array import array
from contextlib import suppress
from datetime import datetime
from functools import cache
from urllib.parse import urlsplit

import orjson
import uvloop
from websockets.frames import Frame, Opcode

QUERY = """subscription ($project: Int!) {
    taskChanges(project: $project, after: 0) { position actions { position kind taskNumber state at } }
}"""
JOINING_AT_ONCE = 50
PATIENCE_SECONDS = 10

_UPGRADE = (
    "GET /graphql HTTP/1.1\r\nHost: {}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: graphql-transport-ws\r\n\r\n"
)


@cache
def _actions_in(payload):
    """Each one's position and time, or None for the acknowledgement. All get the same bytes, so they are read once."""
    message = orjson.loads(payload)
    if message["type"] == "connection_ack":
        return None
    actions = message["payload"]["data"]["taskChanges"]["actions"]
    return [(action["position"], datetime.fromisoformat(action["at"]).timestamp()) for action in actions]


class Subscriber(asyncio.Protocol):
    def __init__(self, orders, token, delays):
        self.orders, self.token, self.delays = orders, token, delays
        self.position = self.frames = 0
        self.in_order = True
        self.caught_up = asyncio.Event()
        self._upgraded, self._unread = False, b""

    def connection_made(self, transport):
        self._transport = transport
        transport.write(_UPGRADE.format(urlsplit(self.orders["url"]).netloc).encode())

    def data_received(self, data):
        data = self._unread + data
        if not self._upgraded and b"\r\n\r\n" in data:
            head, data = data.split(b"\r\n\r\n", 1)
            assert head.startswith(b"HTTP/1.1 101"), head
            self._upgraded = True
            self._say(type="connection_init", payload={"Authorization": f"Bearer {self.token}"})
        while self._upgraded and len(data) >= 2:
            start = {126: 4, 127: 10}.get(data[1], 2)
            end = start + (data[1] if start == 2 else int.from_bytes(data[2:start]))
            if len(data) < end:
                break
            self._receive(data[0] & 15, data[start:end])
            data = data[end:]
        self._unread = data

    def _receive(self, opcode, payload):
        if opcode == Opcode.PING:
            self._transport.write(Frame(Opcode.PONG, payload).serialize(mask=True))
        elif opcode != Opcode.TEXT:
            raise ConnectionError(f"The server sent {Opcode(opcode).name}: {payload}")
        elif (actions := _actions_in(payload)) is None:
            variables = {"project": self.orders["project"]}
            self._say(type="subscribe", id="1", payload={"query": QUERY, "variables": variables})
        else:
            self._note(actions)

    def _note(self, actions):
        now, measured = time.time(), self.caught_up.is_set()
        self.frames += measured
        for position, at in actions:
            self.in_order &= position == self.position + 1
            self.position = position
            if measured:
                self.delays.append(now - at)
        if self.position == self.orders["first"]:
            self.caught_up.set()

    def _say(self, **message):
        self._transport.write(Frame(Opcode.TEXT, orjson.dumps(message)).serialize(mask=True))


async def main(orders):
    address, delays, door = urlsplit(orders["url"]), array("d"), asyncio.Semaphore(JOINING_AT_ONCE)

    async def join(token):
        subscriber = Subscriber(orders, token, delays)
        async with door, asyncio.timeout(60):
            await asyncio.get_running_loop().create_connection(lambda: subscriber, address.hostname, address.port)
            await subscriber.caught_up.wait()
        return subscriber

    subscribers = await asyncio.gather(*map(join, orders["tokens"]))
    print("ready", flush=True)
    await asyncio.to_thread(sys.stdin.readline)
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while any(each.position < orders["last"] for each in subscribers):
                await asyncio.sleep(0.05)
    arrived = {
        "complete": sum(each.in_order and each.position == orders["last"] for each in subscribers),
        "frames": sum(each.frames for each in subscribers),
        "p99": sorted(delays)[len(delays) * 99 // 100],
    }
    print(orjson.dumps(arrived).decode(), flush=True)
    # The sockets stay open, so that closing them does not count towards the server's CPU.
    await asyncio.to_thread(sys.stdin.readline)


if __name__ == "__main__":
    given = orjson.loads(sys.stdin.readline())
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, len(given["tokens"]) + 100), hard))
    uvloop.run(main(given))
