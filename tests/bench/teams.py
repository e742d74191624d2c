"""Changing a large team, and finding projects, on a site of 2,000 projects, 50,000 users and 500 teams."""

from dataclasses import replace

from sqlalchemy import text

from server.api.core.ids import encode
from server.transport.plan import SCHEMA
from tests.bench.figures import under
from tests.bench.harness import Stopwatch, serving
from tests.bench.large_site import LARGE, SMALL, build_site

_CARD = "number name priority progress { percentMapped percentDone }"
_FILTERS = [
    "",
    "canMap: true",
    "canCheck: true",
    "priorities: [URGENT, MEDIUM], difficulties: [MODERATE], canMap: true",
]
_NEW_TEAM = text("""
    INSERT INTO teams (organisation_id, name, joining, private) VALUES (1, :name, 'OPEN', false) RETURNING id
""")
_FILL = text("""
    INSERT INTO team_members (team_id, user_id, status)
    SELECT :team, id, 'MEMBER' FROM users ORDER BY id DESC LIMIT :count
""")
_SPREAD = text("INSERT INTO team_roles SELECT id, :team, 'CHECKER' FROM projects ORDER BY id DESC LIMIT :count")


async def run(bench):
    size = bench.sized(replace(SMALL, projects=LARGE.projects, users=LARGE.users, teams=LARGE.teams), quick=SMALL)
    members, projects, rounds = bench.sized((5_000, 500, 5), quick=(50, 10, 1))
    async with bench.database() as database:
        await build_site(database, size)
        crowded, busy = [await database.value(_NEW_TEAM, name=name) for name in ("Crowded", "Busy")]
        await database.run(_FILL, team=crowded, count=members)
        await database.run(_SPREAD, team=busy, count=projects)
        async with serving(database, None, "--no-jobs") as (site, _):
            admin, member = await site.client("admin"), await site.client("member")
            role = f'setTeamRole(project: 2, team: "{encode("Team", crowded)}", role: %s)'
            team = f'(team: "{encode("Team", busy)}")'
            changes = {
                f"giving a team of {members:,} a role": (admin, role % "CHECKER"),
                "taking it away": (admin, role % "null"),
                f"joining a team that has {projects} projects": (member, "joinTeam" + team),
                "leaving it": (member, "leaveTeam" + team),
            }
            choices = [
                f"{each} orderBy: {order}" for each in _FILTERS for order in SCHEMA.get_type("ProjectOrder").values
            ]
            watch = Stopwatch()
            for _ in range(rounds):
                for name, (client, call) in changes.items():
                    await watch.time(name, client.do(call))
            for choice in choices * (rounds * 3):
                await watch.time(choice, member(f"{{ projects({choice}) {{ totalCount nodes {{ {_CARD} }} }} }}"))
    slowest = max(choices, key=watch.median)
    return [
        *(under(name, watch.median(name) * 1_000, 1_000, "ms") for name in changes),
        under(
            f"the slowest of {len(choices)} pages of projects: {slowest.strip()}",
            watch.median(slowest) * 1_000,
            25,
            "ms",
        ),
    ]
