"""The console in a real browser."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

import db
from db.accounts.sign_in import issue_sign_in_code
from db.projects.edit import update_project
from db.work.queue import enqueue
from tests.support.browser import open_page
from tests.support.first_project import member
from tests.support.servers import eventually, running_site, server_process
from tests.support.world import ZOOM, grid_area, new_project, run_jobs

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
async def site(database):
    async with running_site(database, base_map="off") as site:
        yield site


@asynccontextmanager
async def signed_in(site, name, place="/", **options):
    code = await issue_sign_in_code(site.database, (await site.client(name)).user)
    async with open_page(site.services.settings.sign_in_link(code, place), **options) as page:
        await expect(page.get_by_role("banner")).to_contain_text(name)
        yield page


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def shows(page, state):
    await expect(page.get_by_role("region", name="Task").get_by_role("status")).to_have_text(state)


async def legend_shows(page, words):
    await expect(page.get_by_role("list", name="Legend")).to_contain_text(words)


async def click_middle_task(page, number=r"\d"):
    """Works only once the tasks are drawn, so it clicks until a task whose number fits the pattern opens."""
    async with asyncio.timeout(30):
        while not re.search(f"/tasks/{number}", page.url):
            await page.locator(".map canvas").click()
            await asyncio.sleep(0.2)


async def map_at_rest(page):
    """A picture of the map, once further frames no longer change it."""
    pictures = [None]

    async def unchanged():
        await page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        pictures.append(await page.locator(".map").screenshot())
        return pictures[-1] == pictures[-2] and pictures[-1]

    return await eventually(unchanged, 30)


async def test_one_browser_sees_the_lock_that_another_takes(site):
    project, imagery = await new_project(site.database, 3, 3), "https://tiles.example.org/{z}/{x}/{y}.png"
    await update_project(site.database, (await site.client("admin")).user, project, {"imagery": f"tms[22]:{imagery}"})
    async with signed_in(site, "mapper", "/projects/1") as mapper, open_page(f"{site.url}/#/projects/1") as visitor:
        for page in (mapper, visitor):
            await click_middle_task(page)
            await shows(page, "To map")
        before = await map_at_rest(visitor)
        await press(mapper, "Map this task")
        await shows(visitor, "Being mapped")
        await legend_shows(visitor, "Being mapped 1")
        await expect(visitor.get_by_text("Locked by mapper")).to_be_visible()
        assert await map_at_rest(visitor) != before
        await expect(mapper.get_by_role("link", name="iD", exact=True)).to_have_attribute("href", re.compile("gpx="))
        await expect(mapper.get_by_label("In Rapid, paste")).to_have_value(imagery)
        await press(mapper, "Split")
        await legend_shows(visitor, "To map 12")
        await click_middle_task(visitor, r"\d\d")
        await expect(visitor).to_have_url(re.compile(r"/tasks/1[0-3]$"))
        await visitor.get_by_label("Moment shown").fill("0")
        await legend_shows(visitor, "To map 9")


async def test_a_whole_round_from_file_to_done_and_its_replay(site, tmp_path):
    (tmp_path / "area.geojson").write_text(json.dumps(grid_area(1)))
    (tmp_path / "wrong.geojson").write_text('{"type": "Point", "coordinates": [1, 2]}')
    async with signed_in(site, "admin", "/new") as admin:
        await admin.get_by_label("Area file").set_input_files(tmp_path / "wrong.geojson")
        await expect(admin.get_by_role("alert")).to_contain_text("no polygon")
        await admin.get_by_label("Area file").set_input_files(tmp_path / "area.geojson")
        for zoom, count in ((ZOOM + 1, "4 tasks"), (ZOOM, "1 task of")):
            await admin.get_by_label("Zoom (higher").fill(str(zoom))
            await expect(admin.get_by_role("status")).to_contain_text(count)
        await admin.get_by_label("Name").fill("Flood")
        await press(admin, "Create project")
        await press(admin, "Check a task")
        await expect(admin.get_by_role("alert")).to_contain_text("There is no task for you to check")

        async with signed_in(site, "mapper", "/projects/1", size=(390, 780)) as mapper:
            for verdict in ("Mark bad", "Mark good"):
                await mapper.get_by_role("button", name="Map a task").press("Enter")
                await mapper.get_by_role("button", name="Finish").press("Enter")
                await shows(mapper, "To check")
                await press(admin, "Check a task")
                await shows(admin, "Being checked")
                await admin.get_by_label("Comment").fill(f"I say: {verdict}")
                await press(admin, verdict)
                await expect(mapper.get_by_text(f"I say: {verdict}")).to_be_visible()
            await shows(mapper, "Done")
            assert await mapper.evaluate("document.documentElement.scrollWidth") <= 390
        await expect(admin.get_by_text("100% done")).to_be_visible()
        await admin.get_by_label("Moment shown").fill("0")
        await legend_shows(admin, "To map 1")
        await run_jobs(site.database)
        await admin.get_by_role("link", name="Statistics").click()
        await expect(admin.get_by_role("region", name="Contributors")).to_contain_text("mapper")
        await expect(admin.get_by_role("img", name="done 100%")).to_be_visible()


async def test_the_summary_sorts_hides_reorders_and_updates(site):
    admin, user = await site.client("admin"), await site.client("user")
    for project, name in enumerate("ABC", 1):
        await new_project(site.database, name=name)
        await admin.do(f'addMember(project: {project}, user: "{user.id}")')
    await admin.do("updateProject(project: 1, changes: {forumsEnabled: false})")
    async with signed_in(site, "user") as page:
        names = page.get_by_role("rowheader")
        await expect(names).to_have_text(list("ABC"))
        await expect(page.get_by_role("row").nth(1)).to_contain_text("none")
        await press(page, "New messages")
        await admin.do('sendMessage(project: 2, toAll: true, subject: "s", body: "b")')
        await expect(names).to_have_text(list("BAC"))
        for _ in range(2):
            await page.get_by_role("button", name="Project", exact=True).click(modifiers=["Shift"])
        await expect(names).to_have_text(list("BCA"))
        await press(page, "Options")
        await press(page, "Move up: C")
        await expect(names).to_have_text(list("ACB"))
        await page.get_by_label("Hide here: A").click()
        await press(page, "Done")
        await expect(names).to_have_text(list("CB"))
        await page.get_by_label("Search").fill("a")
        await expect(page.get_by_role("heading", level=3)).to_have_text(["A"])


async def test_the_operators_settings_are_honoured_and_tasks_show_without_the_base_map(database):
    await new_project(database, 3, 3)
    settings = {"synoptic": {"on_request": True, "forums": False}, "base_map_attribution": "© Somebody"}
    async with running_site(database, base_map="off") as elsewhere:
        nowhere = f"{elsewhere.url}/{{z}}/{{x}}/{{y}}.png"
        async with (
            running_site(database, base_map=nowhere, **settings) as site,
            signed_in(site, "admin", allowed=[elsewhere.url.removeprefix("http://")]) as page,
        ):
            await press(page, "Load the summary")
            await expect(page.get_by_role("columnheader")).to_have_text(
                ["Project", "New messages", "Notifications", "Sent back", "To check"]
            )
            await page.get_by_role("link", name="Flood").first.click()
            await click_middle_task(page)
            await expect(page.get_by_text("© Somebody")).to_be_visible()
    async with (
        running_site(database, synoptic={"overview": False, "notice": "Back soon"}) as site,
        signed_in(site, "admin") as page,
    ):
        await expect(page.get_by_text("Back soon")).to_be_visible()


async def test_people_talk_and_their_markup_stays_text(site):
    await new_project(site.database, name=MARKUP, description=MARKUP)
    await member(site, MARKUP, "MAPPER")
    async with (
        signed_in(site, "admin", "/projects/1/forums") as admin,
        signed_in(site, MARKUP, "/projects/1/messages") as user,
    ):
        for label, button in (("New forum", "Add forum"), ("New topic", "Add topic")):
            await admin.get_by_label(label).fill(MARKUP)
            await press(admin, button)
        await admin.get_by_label("Your post").fill(f"*Hello* {MARKUP}")
        await press(admin, "Post")
        await user.get_by_label("To", exact=False).and_(user.locator("select")).select_option(label="admin")
        await user.get_by_label("Subject").fill(MARKUP)
        await user.get_by_label("Message", exact=True).fill(MARKUP)
        await press(user, "Send")

        await user.get_by_role("link", name="Forums").click()
        await user.get_by_role("link", name=MARKUP).click()
        await expect(user.locator("article .prose")).to_have_text(f"Hello {MARKUP}")
        await expect(user.locator("article em")).to_have_text("Hello")
        await expect(user.get_by_role("list", name="New for you")).to_contain_text("New posts 0")
        await press(user, "Reply")
        await user.get_by_label("Reply").fill("Thanks @admin")
        await press(user, "Save")
        await expect(admin.get_by_text("Thanks @admin")).to_be_visible()
        await run_jobs(site.database)
        await admin.get_by_role("link", name="Messages").click()
        await admin.locator("summary").click()
        await expect(admin.get_by_role("list", name="New for you")).to_contain_text("New messages 0")
        await admin.get_by_role("banner").get_by_role("link", name="Notifications").click()
        await expect(admin.get_by_role("link", name=f"{MARKUP} mentioned you")).to_be_visible()
        for page in (admin, user):
            assert await page.locator("img, b:text-is('bold')").count() == 0


async def test_it_says_when_the_connection_is_lost_and_resumes(site):
    await new_project(site.database, 3)
    user = (await site.client("user")).user
    settings = {"database_url": site.database.url, "base_map": "off"}
    with server_process(**settings) as first:
        async with open_page(f"{first.url}/#/projects/1/tasks/2") as page:
            await db.map_task(site.database, user, 1, 1)
            await legend_shows(page, "Being mapped 1")
            first.kill()
            await expect(page.get_by_text("The connection is lost")).to_be_visible()
            for tab in ("Statistics", "Map"):
                await page.get_by_role("link", name=tab, exact=True).click()
            await db.finish(site.database, user, 1, 1)
            await db.map_task(site.database, user, 1, 2)
            with server_process("--port", first.url.rsplit(":", 1)[1], **settings):
                await legend_shows(page, "To check 1")
                await click_middle_task(page)
                await shows(page, "Being mapped")
                await expect(page.get_by_text("The connection is lost")).to_be_hidden()


async def test_admins_see_and_clear_the_queues_failures(site):
    await enqueue(site.database, "misspelt", "project", 1)
    await (await site.client("admin")).do('runJobs(tasks: ["work_queue"])')
    async with signed_in(site, "admin", "/admin") as page:
        await expect(page.get_by_text("There is no queue task of this name")).to_be_visible()
        await press(page, "Discard")
        await expect(page.get_by_text("It is empty.")).to_be_visible()
        await press(page, "Run housekeeping")
        await expect(page.get_by_role("row", name="housekeeping")).not_to_contain_text("never")
        await press(page, "Sign out")
        await expect(page.get_by_text("ask an admin for a link")).to_be_visible()


async def test_the_demos_link_lands_on_a_moving_map(tmp_path):
    with server_process("--demo", data_dir=tmp_path, base_map="off") as process:
        async with open_page(next(line.strip() for line in process.stdout if "/auth/link" in line)) as page:
            legend = page.get_by_role("list", name="Legend")
            await expect(legend).not_to_have_text(await legend.text_content())
            await expect(page.get_by_role("list", name="New for you")).to_contain_text("New messages 2New posts 3")


async def test_a_failed_read_never_leaves_another_task_on_show_and_an_ended_session_shows(site):
    await new_project(site.database)
    async with signed_in(site, "mapper", "/projects/1/tasks/2") as page:
        await shows(page, "To map")
        await page.route("**/graphql", lambda route: route.abort())
        await page.goto(f"{site.url}/#/projects/1/tasks/3")
        await expect(page.get_by_text("The server cannot be reached.")).to_be_visible()
        await expect(page.get_by_role("button", name="Map this task")).to_be_hidden()
        await page.unroute("**/graphql")
        await page.get_by_role("button", name="Map this task").press("Enter")
        await expect(page.get_by_role("heading", name="Task 3")).to_be_focused()
        await page.evaluate("fetch('auth/sign-out', {method: 'POST'})")
        await expect(page.get_by_text("ask an admin for a link")).to_be_visible()
        await legend_shows(page, "Being mapped 1")
