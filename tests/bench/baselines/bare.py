"""A minimal Strawberry endpoint: one read and one insert per request, with no sign-in and no rules.

As a program, it takes a database URL and perhaps the word "cached", prints its address and serves.
"""

import random
import socket
import sys

import strawberry
import uvicorn
from sqlalchemy import text
from strawberry.asgi import GraphQL
from strawberry.extensions import ParserCache, ValidationCache

from db.core.engine import Database

TASKS = 10_000

_TABLES = f"""
    CREATE SCHEMA bare;
    CREATE TABLE bare.tasks (project_id integer, number integer, PRIMARY KEY (project_id, number));
    CREATE TABLE bare.actions (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        project_id integer NOT NULL,
        task integer NOT NULL,
        state text NOT NULL,
        at timestamptz NOT NULL DEFAULT now()
    );
    INSERT INTO bare.tasks SELECT 1, generate_series(1, {TASKS});
    ANALYZE bare.tasks
"""
_READ = text("SELECT number FROM bare.tasks WHERE project_id = :project AND number = :task")
_INSERT = text("INSERT INTO bare.actions (project_id, task, state) VALUES (:project, :task, :state)")


async def install(database):
    for statement in _TABLES.split(";"):
        await database.run(text(statement))


@strawberry.type
class Task:
    number: int
    state: str


@strawberry.type
class Payload:
    task: Task


def application(database, cached):
    async def act(project, task, state):
        number = await database.value(_READ, project=project, task=task)
        await database.run(_INSERT, project=project, task=number, state=state)
        return Payload(task=Task(number=number, state=state))

    @strawberry.type
    class Query:
        tasks: int = TASKS

    @strawberry.type
    class Mutation:
        @strawberry.mutation
        async def map_random(self, project: int) -> Payload:
            return await act(project, random.randint(1, TASKS), "LOCKED_FOR_MAPPING")

        @strawberry.mutation
        async def finish_task(self, project: int, task: int) -> Payload:
            return await act(project, task, "TO_CHECK")

    return GraphQL(strawberry.Schema(Query, Mutation, extensions=[ParserCache, ValidationCache] if cached else []))


if __name__ == "__main__":
    config = uvicorn.Config(
        application(Database(sys.argv[1]), cached="cached" in sys.argv[2:]),
        lifespan="off",
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
    )
    listener = socket.create_server(("127.0.0.1", 0), backlog=config.backlog)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(config).run([listener])
