"""Every kind of data, made through the release's API and commands. To add some, extend a step of `Filling`."""

import time
from urllib.parse import parse_qs, urlsplit

from tests.support import tasking_manager as tm
from tests.support.release import wait_until
from tests.support.release_peers import BUSY
from tests.support.world import ZOOM, box, grid_area

FLOOD, BATCHES, PRIVATE, DRAFT, ARCHIVED, RESTRICTED, RESET, DELETED, IMPORTED = range(1, 10)
"""The projects' numbers. Only RESET has tasks that were set back to TO_MAP after someone mapped them."""
READERS = ["admin", "ana", "bo", "cy", "Zoë Li", "Osmo", "anonymous"]
"""Whose replies are compared. None of them maps in RESET."""
_AWKWARD = "Ünïcode 地図 🗺, 'single' \"double\" back\\slash\ttab {0} %s\n**second** line"


def _features(*shapes):
    features = [{"type": "Feature", "properties": {"name": name}, "geometry": shape} for name, shape in shapes]
    return {"geojson": {"type": "FeatureCollection", "features": features}}


def map_task(api, who, project, task, outcome="finishTask", **more):
    api.do(who, "mapTask", project=project, task=task)
    return api.do(who, outcome, project=project, task=task, **more)


def check_task(api, who, project, task, outcome, **more):
    api.do(who, "checkTasks", project=project, tasks=[task])
    return api.do(who, outcome, project=project, task=task, **more)


class Filling:
    """`command` runs the release's `mapledger`. `ids` are the users', and `links` are handed out but not used."""

    def __init__(self, api, command, inbox):
        self.api, self.do, self.command, self.inbox = api, api.do, command, inbox
        self.ids, self.links = {}, {}

    def fill(self):
        self.people()
        self.projects()
        self.members()
        self.locations()
        self.addresses()
        self.triggers()
        self.mapping()
        self.batches()
        self.resets()
        self.imported()
        self.messages()
        self.forums()
        self.api.run_jobs()
        self.tidying()
        self.api.run_jobs()
        self.failures()
        self.unfinished()

    def people(self):
        api, do = self.api, self.do
        api.credentials["admin"] = {"Authorization": f"Bearer {self.command('token', 'admin', '--admin')}"}
        for name in ("ana", "bo", "cy", "Zoë Li", "rita", "vandal", "erased", "late"):
            made = do("admin", "createUser", name=name)
            self.ids[name] = made["user"]["id"]
            api.credentials[name] = {"Authorization": f"Bearer {made['token']}"}
        link = do("admin", "createSignInLink", user=self.ids["cy"])["url"]
        api.sign_in("cy", api.request("anonymous", "POST", link))
        self.links["sign in"] = do("admin", "createSignInLink", user=self.ids["ana"])["url"]

        away = api.http.get("/auth/osm").headers["location"]
        back = f"/auth/osm/callback?code=a&state={parse_qs(urlsplit(away).query)['state'][0]}"
        api.sign_in("Osmo", api.request("anonymous", "GET", back))

        do("admin", "allowProjectCreation", user=self.ids["bo"])
        do("ana", "createToken", label="Laptop")
        api.credentials["revoked"] = {"Authorization": f"Bearer {do('ana', 'createToken', label='Lost')['token']}"}
        tokens = api.ask("revoked", "{ viewer { tokens { nodes { id current } } } }")["viewer"]["tokens"]["nodes"]
        do("ana", "revokeToken", token=next(token["id"] for token in tokens if token["current"]))

    def projects(self):
        def create(name, columns=3, rows=1, **more):
            area = {"geojson": grid_area(columns, rows)}
            self.do("admin", "createProject", input={"name": name, "area": area, "zoom": ZOOM} | more)

        create("Flood", 4, 3, description=_AWKWARD)
        create("Batches", 4, 3, clip=False)
        create("Private", private=True, lockSeconds=86_400)
        blocks = _features(("North", box(35, -19.01, 35.01, -19)), ("Süd", box(35, -19.03, 35.01, -19.02)))
        create("Draft", draft=True, layout="FEATURES", area=blocks, zoom=None)
        for name in ("Archived", "Restricted", "Reset", "Deleted"):
            create(name)
        self.change(FLOOD, instructions="Trace *roofs*", taskInstructions="Tile {x}/{y}/{z}", changesetComment="#flood")
        self.change(FLOOD, imagery="https://tiles.example.org/{z}/{x}/{y}.png", dueAt="2999-01-01T00:00:00Z")
        self.change(RESTRICTED, restrictMapping=True, restrictChecking=True, allowSelfChecking=True)
        self.change(ARCHIVED, messagesEnabled=False, forumsEnabled=False)
        self.do("admin", "setPriorityArea", project=FLOOD, area={"geojson": grid_area(1)})

    def change(self, project, **changes):
        self.do("admin", "updateProject", project=project, changes=changes)

    def members(self):
        for project in (FLOOD, BATCHES, PRIVATE):
            for name, role in (("ana", "MAPPER"), ("bo", "CHECKER"), ("cy", "MANAGER")):
                self.do("admin", "addMember", project=project, user=self.ids[name], role=role)
        # In a restored backup, only this gap tells an appointed mapper from one who joined by their first lock.
        appointed = time.monotonic()
        wait_until(lambda: time.monotonic() > appointed + 1.1, "The clock stands still")
        asking = [("ana", "MAPPER", True), ("bo", "CHECKER", False), ("Zoë Li", "CHECKER", None)]
        for name, role, accept in asking:
            request = self.do(name, "requestToJoin", project=RESTRICTED, role=role, text=_AWKWARD)["request"]["id"]
            self.api.run_jobs("notify_pending_group_users")
            if accept is not None:
                self.do("admin", "answerJoinRequest", request=request, accept=accept)
        for name in ("vandal", "rita"):
            self.do("admin", "blockFromProject", project=RESTRICTED, user=self.ids[name])

    def locations(self):
        area = _features(("Coast", box(30, -25, 40, -15)), ("Delta", grid_area(2, 2)), ("Gone", grid_area(1)))
        loaded = self.do("admin", "loadLocations", area=area, nameProperty="name", kind="district")["locations"]
        _, self.delta, gone = (location["id"] for location in loaded)
        self.api.run_jobs("work_queue", "spatial_index_builder")
        self.do("admin", "replaceLocationBoundary", location=self.delta, area={"geojson": grid_area(2, 3)})
        self.do("admin", "deleteLocation", location=gone)

    def addresses(self):
        for name in ("ana", "bo"):
            self.do(name, "setEmailAddress", address=f"{name}@example.org")
        self.api.run_jobs("notification_emails")
        assert self.api.request("anonymous", "POST", self.inbox.link("ana@example.org", "confirm")).is_success
        self.links["confirm"] = self.inbox.link("bo@example.org", "confirm")
        for kind, frequency in (("MENTION", "IMMEDIATE"), ("FLAG", "OFF"), ("COMMENT", "DAILY"), ("TRIGGER", "WEEKLY")):
            self.do("ana", "setEmailFrequency", frequency=frequency, kinds=[kind])

    def triggers(self):
        def create(who, project, name, **condition):
            return self.do(who, "createTrigger", project=project, name=name, **condition)["trigger"]["id"]

        for project in (FLOOD, BATCHES):
            create("Osmo", project, "Anything", kinds=list(self.api.schema.get_type("ActionKind").values))
        shared = create("cy", FLOOD, "Bo in the delta", by=self.ids["bo"], location=self.delta, shared=True)
        self.do("ana", "subscribeToTrigger", trigger=shared)
        create("cy", FLOOD, "Not yet", progress={"measure": "DONE", "percent": 100})
        for measure, percent in (("MAPPED", 50), ("DONE", 25)):
            create("Osmo", BATCHES, measure, progress={"measure": measure, "percent": percent})

    def mapping(self):
        api, do = self.api, self.do
        map_task(api, "ana", FLOOD, 1, text="Ask @[Zoë Li]")
        do("bo", "checkRecent", project=FLOOD)
        do("bo", "markGood", project=FLOOD, task=1, text="Thanks, @ana")
        for text in (_AWKWARD, "Look, @ana"):
            do("bo", "commentOnTask", project=FLOOD, task=1, text=text)
        for _ in range(3):
            map_task(api, "ana", FLOOD, 2)
            check_task(api, "bo", FLOOD, 2, "markBad", text="Roofs are missing")
        map_task(api, "bo", FLOOD, 3)
        check_task(api, "ana", FLOOD, 3, "markBad")
        map_task(api, "ana", FLOOD, 4, "markUnmappable", text="Clouds")
        check_task(api, "bo", FLOOD, 4, "markGood")

        map_task(api, "ana", FLOOD, 5)
        verdict = check_task(api, "bo", FLOOD, 5, "markGood")["action"]["position"]
        do("bo", "undoAction", project=FLOOD, task=5, position=verdict, text="Too soon")
        do("ana", "undoAction", project=FLOOD, task=5)
        map_task(api, "Zoë Li", FLOOD, 6, "extendLock")
        part = do("Zoë Li", "splitTask", project=FLOOD, task=6)["tasks"][0]["number"]
        map_task(api, "Zoë Li", FLOOD, part)
        map_task(api, "erased", FLOOD, 7, text="My own words")
        self.rude = do("vandal", "commentOnTask", project=FLOOD, task=7, text="Rude")["action"]["position"]
        map_task(api, "ana", FLOOD, 8)
        check_task(api, "vandal", FLOOD, 8, "markBad")
        assert do("cy", "revertUser", project=FLOOD, user=self.ids["vandal"])["changed"] == 1
        do("ana", "releaseTask", project=FLOOD, task=do("ana", "mapRandom", project=FLOOD)["task"]["number"])

        self.change(FLOOD, lockSeconds=1)
        do("ana", "mapTask", project=FLOOD, task=9)
        self.change(FLOOD, lockSeconds=7200)
        wait_until(lambda: api.run_jobs("lock_expiry"), "The lock did not expire.")
        map_task(api, "ana", FLOOD, 9)
        for project in (PRIVATE, ARCHIVED, RESTRICTED, DELETED):
            map_task(api, "ana", project, 1)
        check_task(api, "bo", PRIVATE, 1, "markBad")

    def batches(self):
        def judge(good, bad, text=None):
            verdicts = [{"task": task, "good": task in good, "text": text} for task in [*good, *bad]]
            self.do("bo", "checkTasks", project=BATCHES, tasks=[*good, *bad])
            self.do("bo", "markTasks", project=BATCHES, verdicts=verdicts)

        def finish(tasks):
            for task in tasks:
                map_task(self.api, "ana", BATCHES, task)

        self.do("cy", "setFlagRule", project=BATCHES, rule="FAST_FINISH", enabled=False)
        self.do("cy", "setFlagRule", project=BATCHES, rule="FAST_APPROVAL", threshold=1000)
        self.do("cy", "setFlagRule", project=BATCHES, rule="SENT_BACK_OFTEN", threshold=1)
        # The last of these batches is flagged for four reasons, which are too many to list.
        for good, bad in (([], [1]), ([], [1, 2]), ([4], [1, 2, 3])):
            finish([*good, *bad])
            judge(good, bad)
        self.do("bo", "undoAction", project=BATCHES, task=4)
        finish([1, 2, 3, *range(5, 13)])
        judge(range(2, 13), [1], "See this, @ana and @cy")
        for change in ("MAPPED", "GOOD"):
            assert self.do("cy", "changeAllTasks", project=BATCHES, change=change)["changed"] == 1

    def resets(self):
        """Rita mapped each task before it was set back. Task 1 was then set to mapped, and sent back."""
        for task, mutation, arguments in (
            (1, "changeAllTasks", {"change": "RESET"}),
            (2, "changeAllTasks", {"change": "BAD"}),
            (3, "revertUser", {"user": self.ids["rita"]}),
        ):
            map_task(self.api, "rita", RESET, task)
            assert self.do("admin", mutation, project=RESET, **arguments)["changed"] == 1
        self.do("admin", "changeAllTasks", project=RESET, change="MAPPED")
        check_task(self.api, "late", RESET, 1, "markBad")

    def imported(self):
        tasks = {
            1: ("VALIDATED", [*tm.mapped(), *tm.judged(20, "VALIDATED"), tm.row(40, "COMMENT", "Well done", "Bo")]),
            2: ("INVALIDATED", [*tm.mapped(1500), *tm.judged(1520, "INVALIDATED")]),
            3: ("BADIMAGERY", [tm.lock(3000), tm.change(3010, "BADIMAGERY")]),
            4: ("MAPPED", []),
            5: ("READY", []),
        }
        with tm.running_manager() as manager:
            manager.projects[41] = tm.project(tasks)
            assert self.command("import-tm", manager.url, 41) == str(IMPORTED)

    def messages(self):
        def send(who, **more):
            return self.do(who, "sendMessage", project=FLOOD, subject="Clouds", body=_AWKWARD, **more)["message"]["id"]

        direct = send("bo", to=[self.ids["ana"], self.ids["cy"]])
        to_all, to_roles = send("cy", toAll=True), send("cy", toRoles=["MAPPER", "CHECKER"])
        send("erased", to=[self.ids["ana"]])
        self.do("ana", "replyToMessage", message=direct, body="Seen")
        folder = self.do("ana", "createFolder", name="Kept")["folder"]["id"]
        self.do("ana", "moveMessages", ids=[direct], folder=folder)
        self.do("ana", "markMessages", ids=[to_all], read=True)
        self.do("bo", "deleteMessages", ids=[to_roles])

    def forums(self):
        def post(who, topic, body, **more):
            return self.do(who, "createPost", topic=topic, body=body, **more)["post"]["id"]

        topics = []
        for title, options in (("Open", {}), ("Moderated", {"moderated": True}), ("Checkers", {"roles": ["CHECKER"]})):
            forum = self.do("cy", "createForum", project=FLOOD, title=title, **options)["forum"]["id"]
            topics += [self.do("cy", "createTopic", forum=forum, title=name)["topic"]["id"] for name in "AB"]
        self.topic, locked, moderated, _, for_checkers, _ = topics
        first = post("bo", self.topic, f"@ana {_AWKWARD}")
        self.do("ana", "editPost", post=post("ana", self.topic, "Yes", replyTo=first), body="No, @bo")
        self.do("ana", "markTopicRead", topic=self.topic, through=first)
        post("erased", self.topic, "My own words")
        self.do("cy", "deletePost", post=post("bo", self.topic, "Off topic"))
        post("bo", for_checkers, "Between us")
        *answered, _, _ = [post("ana", moderated, f"Question {number}, @bo") for number in range(4)]
        for each, approve in zip(answered, (True, False), strict=True):
            self.do("cy", "moderatePost", post=each, approve=approve)
        self.do("cy", "updateTopic", topic=locked, changes={"locked": True, "roles": ["MAPPER"]})

    def tidying(self):
        do = self.do
        do("cy", "dismissFlags", project=FLOOD, rule="FAST_FINISH", positions=[2])
        do("cy", "redactAction", project=FLOOD, position=self.rude)
        do("ana", "markNotifications", project=BATCHES)
        # Unread, they would give this project a row in the summary, which the release wrongly left out.
        do("ana", "markNotifications", project=ARCHIVED)
        do("bo", "setPublicStatistics", public=False)
        do("ana", "orderProjects", projects=[BATCHES, FLOOD])
        do("ana", "hideInSynoptic", project=PRIVATE, hidden=True)
        do("bo", "hideProject", project=BATCHES, hidden=True)
        do("admin", "blockUser", user=self.ids["vandal"])
        do("admin", "anonymiseUser", user=self.ids["erased"])
        do("admin", "deleteProject", project=DELETED, confirmName="Deleted")
        self.change(ARCHIVED, status="ARCHIVED")
        self.queue(RESTRICTED, params={"deleted": True})
        self.api.run_jobs("notification_emails")
        self.links["unsubscribe"] = self.inbox.link("ana@example.org", "unsubscribe")

    def queue(self, project, **more):
        work = {"task": "task_cache_builder_update", "entity": "project", "recordId": str(project)}
        self.do("admin", "queueWork", input=work | more)

    def failures(self):
        """A mail and a row of queued work that wait to be tried again."""
        self.do("late", "setEmailAddress", address=BUSY)
        self.queue(PRIVATE, params={"deleted": "perhaps"})
        steps = self.do("admin", "runJobs", tasks=["notification_emails", "work_queue"])["steps"]
        assert len([step for step in steps if step["error"]]) == 2, steps

    def unfinished(self):
        """Live locks, and work that no job has seen yet."""
        map_task(self.api, "Zoë Li", FLOOD, 10)
        check_task(self.api, "bo", FLOOD, 10, "markGood")
        self.do("bo", "createPost", topic=self.topic, body="Welcome, @[Zoë Li]")
        self.do("late", "requestToJoin", project=RESTRICTED)
        self.do("ana", "mapTask", project=FLOOD, task=11)
        self.do("bo", "checkTasks", project=FLOOD, tasks=[8, 9])
        self.queue(FLOOD, params={"deleted": False}, priority=1)
        self.queue(BATCHES, costEstimate=100)
