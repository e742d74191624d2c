# ruff: noqa: RUF001
import unicodedata

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from sqlalchemy import text

from db import ensure_user
from db.accounts.users import search_users
from db.admin.migrate import migrate
from db.core.engine import Database
from db.locations.locations import list_locations
from db.projects.members import list_members
from db.projects.projects import list_projects
from tests.support.postgres_versions import versioned_cluster_url  # noqa: F401
from tests.support.world import new_project

FOUND_BY = {
    "São Tomé": ["sao tome", "TOMÉ  SÃO", "Sa\u0303o", "ｓａｏ"],
    "Co\u0302te d’Ivoire": ["côte", "d'ivoire"],
    "İSTANBUL Işık": ["istanbul isik", "IŞIK"],
    "Đà Nẵng": ["da nang"],
    "Łódź Straße Tromsø": ["lodz STRASSE tromso"],
    "Київ": ["КИЇВ"],
    "ΒΌΛΟΣ": ["βολος", "βολοσ"],
    "مُحَمَّد": ["محمد"],
    "किला": ["किला"],
    "काला": ["काला"],
    "100%_\\": ["%", "_", "\\"],
}


async def check_every_list(database):
    for name in FOUND_BY:
        user, project = await ensure_user(database, name), await new_project(database, 1, name=name)
        await database.run(text("INSERT INTO members (project_id, user_id) VALUES (1, :id)"), id=user.id)
        copy = """INSERT INTO locations (name, kind, boundary, bbox)
                  SELECT name, 'town', area, bbox FROM projects WHERE id = :id"""
        await database.run(text(copy), id=project)
    for name, searches in FOUND_BY.items():
        for search in searches:
            found = [member.user for member in await list_members(None, search).first(database, 20, parent=1)]
            for listing in (search_users(search), list_projects(None, search), list_locations(search, None, None)):
                found += await listing.first(database, 20)
            assert [unicodedata.normalize("NFC", each.name) for each in found] == [
                unicodedata.normalize("NFC", name)
            ] * 4, search


async def test_accents_case_and_normal_form_make_no_difference(database):
    await check_every_list(database)


@pytest.mark.slow
@pytest.mark.parametrize("versioned_cluster_url", [15, 16, 17, 18], indirect=True)
async def test_nor_do_the_version_the_locale_and_the_owners_rights(versioned_cluster_url):  # noqa: F811
    with psycopg.connect(versioned_cluster_url, autocommit=True) as admin:
        admin.execute("CREATE ROLE searcher LOGIN PASSWORD 'searcher'")
        admin.execute("CREATE DATABASE ascii_only OWNER searcher TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C'")
    url = make_conninfo(versioned_cluster_url, dbname="ascii_only")
    with psycopg.connect(url) as admin:
        admin.execute("CREATE EXTENSION postgis")
    url = make_conninfo(url, user="searcher", password="searcher")
    migrate(url)
    database = Database(url)
    try:
        await check_every_list(database)
    finally:
        await database.close()


async def test_stored_text_and_searches_are_folded_alike(database):
    await new_project(database)
    characters = "".join(filter(str.isprintable, map(chr, range(0x10000)))) + "\xad\u200c\u200d"
    for start in range(0, len(characters), 20_000):
        await database.run(text("UPDATE projects SET description = :words"), words=characters[start : start + 20_000])
        assert await database.value(text("SELECT search_text = search_form(name || ' ' || description) FROM projects"))


async def test_a_project_is_found_by_its_number_if_the_viewer_may_see_it(database):
    for name in ("Flood", "Fire", "Phase #1 of 2"):
        await new_project(database, 1, name=name)
    await database.run(text("UPDATE projects SET private = (id = 2), description = 'Près du fleuve'"))
    admin = await ensure_user(database, "admin", admin=True)
    for viewer, search, numbers in (
        (None, "1", [3, 1]),
        (None, " #1 ", [3, 1]),
        (None, "#2", []),
        (admin.id, "#2", [2]),
        (None, "9" * 30, []),
        (None, "flood pres", [1]),
    ):
        assert [project.id for project in await list_projects(viewer, search).first(database, 20)] == numbers
