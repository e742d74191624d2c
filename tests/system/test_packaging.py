"""Mapledger as users install it: outside the checkout, in a new environment, with its own database."""

import shutil
import subprocess
import sys
import tomllib
import zipfile

import httpx
import pytest

from tests.support import servers
from tests.support.paths import CHECKOUT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(600),
    pytest.mark.skipif(shutil.which("uv") is None, reason="The packaging tests need `uv` on PATH."),
]


def uv(folder, *arguments):
    subprocess.run(["uv", *arguments], cwd=folder, check=True)


def install(folder, requirement):
    """Returns the installed command. Its dependencies are the tested versions."""
    pins = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["uv"]["constraint-dependencies"]
    (folder / "pins.txt").write_text("\n".join(pins))
    uv(folder, "venv", "--python", sys.executable, "venv")
    uv(folder, "pip", "install", "--python", "venv", "--constraints", "pins.txt", requirement)
    return folder / "venv/bin/mapledger"


def assert_works(command, folder, monkeypatch):
    monkeypatch.setattr(servers, "MAPLEDGER", command)
    monkeypatch.chdir(folder)
    with (
        servers.server_process(data_dir=folder / "data") as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        token = servers.mapledger("token", "ada", data_dir=folder / "data").stdout.strip()
        answer = client.post(
            "/graphql",
            json={"query": "{ viewer { user { name } } }"},
            headers={"Authorization": f"Bearer {token}"},
        )
        assert answer.json() == {"data": {"viewer": {"user": {"name": "ada"}}}}

        assert "static/graphiql.js" in client.get("/graphql", headers={"Accept": "text/html"}).text
        assert "subscription TaskChanges" in client.get("/static/graphiql.js").text
        assert ".graphiql-container" in client.get("/static/graphiql.css").text
        assert "GraphQL Contributors" in client.get("/static/licences.txt").text


def test_a_wheel_built_from_the_sdist(tmp_path, monkeypatch):
    uv(tmp_path, "build", "--sdist", "--out-dir", "dist", CHECKOUT)
    (sdist,) = tmp_path.glob("dist/*.tar.gz")
    uv(tmp_path, "build", "--wheel", "--out-dir", "dist", sdist)
    (wheel,) = tmp_path.glob("dist/*.whl")

    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
    assert {name.split("/")[0] for name in names} == {"server", "jobs", "db"}
    assert {name.split("/")[2] for name in names if name.startswith("server/web/")} == {"static"}
    assert [name for name in names if "node_modules" in name or "__pycache__" in name] == []
    assert_works(install(tmp_path, wheel), tmp_path, monkeypatch)


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="This copy is not a git checkout.")
def test_the_last_commit_from_a_git_url(tmp_path, monkeypatch):
    assert_works(install(tmp_path, f"git+{CHECKOUT.as_uri()}"), tmp_path, monkeypatch)


def test_an_editable_install_keeps_no_copies(tmp_path):
    uv(
        tmp_path,
        "pip",
        "install",
        "--python",
        sys.executable,
        "--target",
        "site",
        "--no-deps",
        "-e",
        CHECKOUT,
    )

    installed = {path.name for path in (tmp_path / "site").iterdir()}
    assert any(name.endswith(".pth") for name in installed)
    assert not installed & {"server", "jobs", "db", "alembic"}
