"""`/metrics`: this server's own measurements, and the state of the jobs that all servers share."""

from collections.abc import Sequence

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import Response

from db.work import oversight, slots
from server.runtime.services import Services
from server.transport.clients import admit_admin, services_of


class _Collected:
    def __init__(self, metrics: Sequence[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Sequence[Metric]:
        return self._metrics


async def metrics_page(request: Request) -> Response:
    await admit_admin(request)
    services = services_of(request)
    metrics = [*services.metrics.collect(), *await _queue(services), *await _modules(services)]
    headers = {"cache-control": "no-store"}
    return Response(generate_latest(_Collected(metrics)), headers=headers, media_type=CONTENT_TYPE_PLAIN_0_0_4)


async def _queue(services: Services) -> list[Metric]:
    rows = GaugeMetricFamily("mapledger_queue_rows", "Rows in the work queue.", labels=["task", "state"])
    age = GaugeMetricFamily("mapledger_queue_oldest_seconds", "Age of the oldest row still to run.", labels=["task"])
    # Plain SQL can queue any name, so those that no code handles share a label.
    by_task: dict[str, list[oversight.QueueDepth]] = {task: [] for task in [*services.jobs.registry.tasks, "other"]}
    for depth in await oversight.queue_depths(services.db):
        by_task.get(depth.task, by_task["other"]).append(depth)
    for task, depths in by_task.items():
        for state in ("waiting", "running", "retrying", "failed"):
            rows.add_metric([task, state], sum(getattr(depth, state) for depth in depths))
        age.add_metric([task], max((depth.oldest_seconds or 0 for depth in depths), default=0))
    return [rows, age]


async def _modules(services: Services) -> list[Metric]:
    began, took, handled, failed = (
        GaugeMetricFamily(f"mapledger_module_last_run_{name}", meaning, labels=["module"])
        for name, meaning in [
            ("timestamp_seconds", "When a module's last run began."),
            ("seconds", "How long it took."),
            ("items", "How many things it handled."),
            ("failed", "1 if it failed."),
        ]
    )
    for module in services.jobs.registry.modules:
        for run in await slots.list_runs(module).first(services.db, 1):
            began.add_metric([module], run.started_at.timestamp())
            took.add_metric([module], run.seconds)
            handled.add_metric([module], run.count)
            failed.add_metric([module], run.error is not None)
    return [began, took, handled, failed]
