import asyncio
from contextlib import nullcontext

import pytest

from server.runtime.shared_reads import MOST_SHARED_KEYS, SharedReads
from tests.support.world import new_project


class Doubling:
    def __init__(self):
        self.shared, self.calls, self.go_on = SharedReads(), [], asyncio.Event()

    async def _read(self, _, factor, keys):
        self.calls.append(keys)
        await self.go_on.wait()
        if "bad" in keys:
            raise ValueError
        return {key: key * factor for key in keys}

    async def ask(self, *requests):
        """Gives their tasks once the statements have begun."""
        tasks = [
            asyncio.create_task(self.shared.read(None, nullcontext, self._read, (factor,), keys))
            for factor, keys in requests
        ]
        for _ in range(3):
            await asyncio.sleep(0)
        return tasks


async def test_only_small_like_reads_that_have_not_begun_are_shared():
    reads, many = Doubling(), list(range(MOST_SHARED_KEYS))
    tasks = await reads.ask((2, [1]), (2, [1, 2]), (3, [1]), (2, many))
    tasks += await reads.ask((2, [1]))
    reads.go_on.set()
    assert [found[1] for found in await asyncio.gather(*tasks)] == [2, 2, 3, 2, 2]
    assert sorted(reads.calls) == [many, [1], [1], [1, 2]]


@pytest.mark.parametrize("keys", [["bad", 1], [1, "bad"]])
async def test_a_bad_key_fails_only_its_own_request(keys):
    reads = Doubling()
    reads.go_on.set()
    results = await asyncio.gather(*await reads.ask(*((2, [key]) for key in keys)), return_exceptions=True)
    assert isinstance(results[keys.index("bad")], ValueError) and results[keys.index(1)] == {1: 2}


async def test_a_request_that_goes_takes_no_other_with_it():
    reads = Doubling()
    leader, gone, follower = await reads.ask((2, [1]), (2, [2]), (2, [3]))
    leader.cancel()
    gone.cancel()
    reads.go_on.set()
    assert await follower == {3: 6}


async def test_viewers_who_ask_together_each_get_their_own_answer(site):
    await new_project(site.database, private=True)
    admin, member, outsider = [await site.client(name) for name in ("admin", "member", "outsider")]
    await admin.do(f'addMember(project: 1, user: "{member.id}")')
    await admin.do('sendMessage(project: 1, toAll: true, subject: "Hello", body: "All")')
    query = "{ project(number: 1) { number } viewer { unreadMessages } }"
    replies = await asyncio.gather(*(client(query) for client in (admin, member, outsider) * 5))
    seen = [(bool(reply["project"]), reply["viewer"]["unreadMessages"]) for reply in replies]
    assert seen == [(True, 0), (True, 1), (False, 0)] * 5
