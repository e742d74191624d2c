"""The real iD, Rapid and JOSM, cut off from everything but loopback, and a stand-in for the services they call."""

import asyncio
import io
import os
import shutil
import signal
import socket
import subprocess
import tarfile
import threading
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.async_api import async_playwright

_PACKAGES = {"id": "@openstreetmap/id@2.42.2", "rapid": "@rapideditor/rapid@2.5.6"}
# iD's other page does not expose the editor to scripts.
_PAGES = {"id": "package/index.html", "rapid": "package/dist/index.html"}
# The editors wait for their tagging presets, and Rapid for Esri's list of data sets. Empty ones will do.
_NEEDED_TO_START = {"tagging-schema": {}, "arcgis.com/sharing": {"results": [], "nextStart": -1}}
_OSM_REPLY = b"""<osm version="0.6"><api>
<version minimum="0.6" maximum="0.6"/><area maximum="0.25"/><status database="online" api="online" gpx="online"/>
</api></osm>"""


def _program(name):
    return shutil.which(name) or pytest.skip(f"This test needs `{name}` on PATH.")


def _unpack(editor, folder):
    """`npm install` would also fetch the hundreds of packages that the editor was built from."""
    command = [_program("npm"), "pack", "--silent", "--prefer-offline", _PACKAGES[editor]]
    name = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True, timeout=300).stdout.strip()
    with tarfile.open(folder / name) as archive:
        archive.extractall(folder, filter="data")


class _StandIn(SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.paths.append(self.path)
        if not self.path.startswith("/api/"):
            return super().send_head()
        self.send_response(200)
        self.end_headers()
        return io.BytesIO(_OSM_REPLY if "capabilities" in self.path else b'<osm version="0.6"/>')

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(folder):
    """Serves the folder, and an empty OpenStreetMap under /api. Its `paths` are what it was asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_StandIn, directory=folder)) as server:
        server.folder, server.paths, server.url = folder, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@asynccontextmanager
async def browser_editor(editor, server, link):
    """iD or Rapid, served by the stand-in and opened with the link's parameters."""
    chromium = _program("chromium")
    _unpack(editor, server.folder)

    async def answer(route):
        replies = [reply for part, reply in _NEEDED_TO_START.items() if part in route.request.url]
        await (route.fulfill(json=replies[0]) if replies else route.abort())

    arguments = ["--enable-unsafe-swiftshader", "--no-proxy-server"]
    arguments.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=arguments)
        page = await browser.new_page(viewport={"width": 900, "height": 600}, locale="en-US")
        page.set_default_timeout(60_000)
        await page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", answer)
        await page.goto(f"{server.url}/{_PAGES[editor]}#{urlsplit(link).fragment}")
        yield page
        await browser.close()


@asynccontextmanager
async def josm(server, home):
    """Gives the address of its remote control, and its log. It can look up no host but localhost."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (home / "hosts").write_text("127.0.0.1 localhost\n")
    preferences = {
        "remotecontrol.enabled": "true",
        "remote.control.port": port,
        "osm-server.url": f"{server.url}/api",
        "proxy.policy": "no-proxy",
    }
    command = [_program("xvfb-run"), "--auto-servernum", _program("josm"), "--language=en", "--skip-plugins"]
    command.append("--offline=JOSM_WEBSITE,CACHE_UPDATES,CERTIFICATES")
    command += [f"--set={name}={value}" for name, value in preferences.items()]
    options = f"-Djosm.home={home} -Djdk.net.hosts.file={home}/hosts -XX:TieredStopAtLevel=1"
    log = home / "log"
    with log.open("w") as output:
        process = await asyncio.create_subprocess_exec(
            *command,
            env=os.environ | {"JAVA_OPTS": options, "TMPDIR": str(home)},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield f"http://127.0.0.1:{port}", log
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        await process.wait()
