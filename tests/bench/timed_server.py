"""`mapledger`, with a clock on its event loop. GET /longest-round gives a figure, and starts the next.

The figure is the most CPU time, in seconds, that the loop's thread used between two looks at its sockets. Unlike a
wait, it does not grow when other programs load the machine.
"""

import asyncio
import time

from starlette.responses import JSONResponse
from starlette.routing import Route

import server.app
from server.cli import main

_create_app = server.app.create_app


class Rounds:
    longest = 0
    _last = None

    def take(self):
        """The longest since the last call. The first call starts the clock."""
        if self._last is None:
            self._tick()
        longest, self.longest = self.longest, 0
        return longest

    def _tick(self):
        now = time.thread_time()
        self.longest = max(self.longest, now - (self._last or now))
        self._last = now
        asyncio.get_running_loop().call_later(0.001, self._tick)


def _timed_app(*arguments, **options):
    app = _create_app(*arguments, **options)
    rounds = Rounds()

    async def report(_):
        return JSONResponse(rounds.take())

    app.router.routes.insert(0, Route("/longest-round", report))
    return app


if __name__ == "__main__":
    server.app.create_app = _timed_app
    main()
