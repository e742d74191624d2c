import gzip
import threading
import time
from contextlib import aclosing
from email.utils import formatdate

import pytest

from db.core.errors import SetupError
from server.importing.fetching import fetch_project
from server.importing.replies import ImportFailure
from server.importing.source import Limits, Source
from tests.support.tasking_manager import mapped, project, running_manager

TASK = "/projects/1/tasks/2/"
ALL = set(range(1, 9))


@pytest.fixture(autouse=True)
def _eight_tasks(manager):
    manager.projects[1] = project({task: ("MAPPED", mapped()) for task in ALL})


async def fetch(manager, token=None, **limits):
    async with aclosing(Source(manager.url, token, Limits(**{"first_wait": 0.001} | limits))) as source:
        return set((await fetch_project(source, 1, lambda done, total: None))[1])


def first_replies(manager, path, *replies):
    waiting = list(replies)
    manager.interfere = lambda asked: waiting.pop(0) if asked == path and waiting else None


async def test_passing_errors_are_tried_again(manager):
    first_replies(manager, TASK, *[(status, {}, {}) for status in (500, 502, 429, 503)])
    assert await fetch(manager) == ALL


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_is_honoured(manager, monkeypatch, as_date):
    pause = formatdate(time.time() + 100, usegmt=True) if as_date else "100"
    first_replies(manager, "/projects/1/", (429, {"Retry-After": pause}, {}))

    class Slept(Exception):
        pass

    async def sleep(seconds):
        if seconds > 60:
            raise Slept

    monkeypatch.setattr("server.importing.source.asyncio.sleep", sleep)
    with pytest.raises(Slept):
        await fetch(manager)
    assert len(manager.requests) == 1


@pytest.mark.parametrize("reply", [(500, {}, {}), (404, {}, {}), (200, {}, None)])
async def test_one_broken_task_loses_only_its_history(manager, reply):
    manager.interfere = lambda path: reply if path == TASK else None
    assert await fetch(manager) == ALL - {2}


async def test_a_history_that_comes_back_is_not_lost(manager):
    first_replies(manager, TASK, *[(500, {}, {})] * Limits().attempts)
    assert await fetch(manager) == ALL


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((503, {}, {}), "HTTP 503"),
        ((401, {}, {}), "valid token"),
        ((429, {"Retry-After": "86400"}, {}), "pause of 86,400 seconds"),
        ((200, {}, b"<html>"), "Task 2: The reply is not a Tasking Manager's"),
        ((200, {}, {"taskHistory": [{"historyId": 1, "action": "COMMENT", "actionDate": "soon"}]}), "actionDate"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 6_000_000)), "larger than the limit"),
        ((307, {"Location": f"/api/v2{TASK}"}, {}), "more than 3 times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_other_errors_fail_the_project(manager, reply, cause):
    manager.interfere = lambda path: reply if path == TASK else None
    with pytest.raises(ImportFailure, match=cause):
        await fetch(manager)


@pytest.mark.parametrize(("answers", "cause"), [(2, "too many tasks"), (8, "stopped giving histories")])
async def test_a_source_that_goes_down_is_not_taken_for_broken_tasks(manager, answers, cause):
    manager.interfere = lambda path: (500, {}, {}) if "tasks" in path and len(manager.requests) > answers else None
    with pytest.raises(ImportFailure, match=cause):
        await fetch(manager, concurrency=1)


async def test_a_split_during_the_import_fails_it(manager):
    def split(path):
        if path == TASK:
            manager.projects[1] = project({task: ("READY", []) for task in ALL - {2} | {9, 10}})

    manager.interfere = split
    with pytest.raises(ImportFailure, match="was split"):
        await fetch(manager)


async def test_a_silent_source_times_out(manager):
    over = threading.Event()
    manager.interfere = lambda path: over.wait(10) and None
    with pytest.raises(ImportFailure, match="in time"):
        await fetch(manager, silence=0.02, attempts=2)
    over.set()


async def test_concurrency_is_bounded(manager):
    busy, seen, pair = [], [], threading.Barrier(2, timeout=10)

    def meet(path):
        if "tasks" in path:
            busy.append(path)
            pair.wait()
            time.sleep(0.01)
            seen.append(len(busy))
            busy.remove(path)

    manager.interfere = meet
    assert await fetch(manager, concurrency=2) == ALL
    assert max(seen) == 2


async def test_the_token_goes_only_to_the_source(manager, monkeypatch):
    with running_manager() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/api/v2"))
        monkeypatch.setenv("no_proxy", "")
        first_replies(manager, TASK, (308, {"Location": f"/api/v2{TASK}"}, {}))
        assert await fetch(manager, "Token abc==") == ALL
        first_replies(manager, TASK, (302, {"Location": other.url + TASK}, {}))
        with pytest.raises(ImportFailure, match="redirects"):
            await fetch(manager, "abc==")
        assert other.requests == []
    assert {token for _, token in manager.requests} == {"Token abc=="}


@pytest.mark.parametrize(
    ("url", "token"),
    [
        ("tasks.example.org", None),
        ("ftp://x", None),
        ("http://a:b@x", None),
        ("http://x?a", None),
        ("http://x", "a\nb"),
    ],
)
def test_a_bad_address_or_token_is_refused(url, token):
    with pytest.raises(SetupError):
        Source(url, token, Limits())
