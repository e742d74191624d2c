"""What one server process shares between its requests."""

import asyncio
from dataclasses import dataclass

from db.engine import Database
from jobs.runner import Jobs
from server.lanes import Lanes
from server.live.hub import Hub
from server.live.summaries import Summaries
from server.metrics import Metrics
from server.settings import Settings
from server.signing import Signer
from server.throttle import Throttle


@dataclass(frozen=True)
class Services:
    settings: Settings
    db: Database
    hub: Hub
    summaries: Summaries
    throttle: Throttle
    lanes: Lanes
    jobs: Jobs
    signer: Signer
    metrics: Metrics
    listening: asyncio.Event
    stopping: asyncio.Event
