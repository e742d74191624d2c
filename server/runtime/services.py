"""What one server process shares between its requests."""

import asyncio
from dataclasses import dataclass, field

from db.core.engine import Database
from jobs.runner import Jobs
from server.live.hub import Hub
from server.live.summaries import Summaries
from server.runtime.metrics import Metrics
from server.runtime.pace import Pace
from server.runtime.pool_shares import PoolShares
from server.runtime.shared_reads import SharedReads
from server.runtime.signing import Signer
from server.runtime.throttle import Throttle
from server.settings import Settings


@dataclass(frozen=True)
class Services:
    settings: Settings
    db: Database
    hub: Hub
    summaries: Summaries
    throttle: Throttle
    pool_shares: PoolShares
    jobs: Jobs
    signer: Signer
    metrics: Metrics
    listening: asyncio.Event
    stopping: asyncio.Event
    pace: Pace = field(default_factory=Pace)
    shared_reads: SharedReads = field(default_factory=SharedReads)
