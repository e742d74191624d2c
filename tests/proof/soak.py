"""A steady load, under which memory, connections and latency must not grow."""

import asyncio
from statistics import median, quantiles

import psutil
from sqlalchemy import text

from tests.proof.staging import staged

WINDOWS = 12
MOST_GROWTH = {
    "MB": 1.1,
    "connections": 1.25,
    "open files": 1.25,
    "median ms": 1.5,
    "p99 ms": 2,  # It rests on some forty writes of a window, so it swings more.
    "CPU ms per write": 1.5,
}
_CONNECTIONS = text("SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'")


async def run(folder, seconds):
    windows = []
    async with staged(folder, pause=1) as (_, servers, database, crowd):
        processes = [psutil.Process(each.process.pid) for each in servers.running]

        def cpu():
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        for _ in range(WINDOWS):
            written, used = len(crowd.writes), cpu()
            await asyncio.sleep(seconds / WINDOWS)
            waits = [wait * 1000 for _, wait in crowd.writes[written:]]
            windows.append(
                {
                    "writes": len(waits),
                    "MB": sum(process.memory_info().rss for process in processes) / 1e6,
                    "connections": await database.value(_CONNECTIONS),
                    "open files": sum(process.num_fds() for process in processes),
                    "median ms": median(waits),
                    "p99 ms": quantiles(waits, n=100)[-1],
                    "CPU ms per write": (cpu() - used) * 1000 / len(waits),
                }
            )
            print(", ".join(f"{value:.1f} {name}" for name, value in windows[-1].items()), flush=True)
    # The first window fills the pools and caches.
    for name, factor in MOST_GROWTH.items():
        early, late = (median(window[name] for window in part) for part in (windows[1:4], windows[-3:]))
        print(f"{name}: {early:.1f} early and {late:.1f} late")
        assert late <= early * factor, name
