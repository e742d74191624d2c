"""`mapledger project translate`: a project's texts in another language."""

from typing import Annotated

import typer

from db.core.engine import Database
from db.projects.translations import Texts, set_translation
from server.cli.common import Demo, acting_user, with_database
from server.settings import load_settings


def translate(
    project: Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="Its number.")],
    language: Annotated[str, typer.Argument(help="A tag such as fr or pt-BR.")],
    name: Annotated[str, typer.Option(help="One line.")] = "",
    description: Annotated[str, typer.Option(help="What the project is for.")] = "",
    instructions: Annotated[str, typer.Option(help="What to map, and how.")] = "",
    task_instructions: Annotated[str, typer.Option(help="Shown with each task.")] = "",
    remove: Annotated[bool, typer.Option("--remove", help="Delete the translation instead.")] = False,
    demo: Demo = False,
) -> None:
    """Replace a project's whole translation into one language."""
    texts = Texts(name, description, instructions, task_instructions)
    if remove != (texts == Texts()):
        raise typer.BadParameter("Give either some texts or --remove.")

    async def store(db: Database) -> None:
        await set_translation(db, await acting_user(db, None), project, language, texts)

    with_database(load_settings(demo=demo), store)
