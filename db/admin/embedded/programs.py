"""The PostgreSQL and PostGIS programs, fetched once into a cache that all data folders share."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import platformdirs

from db.admin.embedded.locks import inheritable_lock
from db.core.errors import SetupError

POSTGRES_MAJOR = "18"
POSTGIS_SERIES = "3.6"
USE_EXTERNAL = "To use a PostgreSQL with PostGIS of your own instead, set MAPLEDGER_DATABASE_URL."


def cache_dir() -> Path:
    default = platformdirs.user_cache_dir("mapledger", use_site_for_root=True)
    return Path(os.environ.get("MAPLEDGER_CACHE_DIR") or default).expanduser().resolve()


def installed_programs() -> Path:
    """The folder that holds bin/postgres, fetched if need be."""
    cache = cache_dir()
    prefix = cache / f"postgresql-{POSTGRES_MAJOR}-postgis-{POSTGIS_SERIES}"
    try:
        _make_public_folder(cache)
        if os.geteuid() == 0:
            _require_reachable_by_all(cache)
        if not _is_complete(prefix):
            with inheritable_lock(cache / "fetch.lock") as lock:
                if not _is_complete(prefix):
                    _fetch(prefix, lock)
    except OSError as error:
        raise SetupError(
            f"Cannot keep PostgreSQL's programs in {cache}: {error}. "
            "Set MAPLEDGER_CACHE_DIR to a folder that you can write to, on a disk with 1 GB free."
        ) from error
    return prefix


def environment(prefix: Path) -> dict[str, str]:
    """All that the programs see: nothing of the user's locale, PG* variables or secrets."""
    return {
        "PATH": os.defpath,
        "LC_ALL": "C",
        "TZ": "UTC",
        "PROJ_DATA": str(prefix / "share/proj"),
        "PROJ_NETWORK": "OFF",
    }


def _make_public_folder(folder: Path) -> None:
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(exist_ok=True)
        missing.chmod(0o755)


def _require_reachable_by_all(cache: Path) -> None:
    for folder in (cache, *cache.parents):
        if not folder.stat().st_mode & stat.S_IXOTH:
            raise SetupError(
                f"PostgreSQL runs as an unprivileged user, who cannot enter {folder} to reach its programs. "
                "Unset MAPLEDGER_CACHE_DIR, or set it to a folder that all users can reach."
            )


def _is_complete(prefix: Path) -> bool:
    # The programs have their own path written into them, so a cache that was moved does not count.
    receipt = prefix / "installed-at"
    return receipt.exists() and receipt.read_bytes() == bytes(prefix)


def _fetch(prefix: Path, lock: int) -> None:
    print(f"Fetching PostgreSQL and PostGIS into {prefix.parent}, once.", file=sys.stderr, flush=True)
    downloads = prefix.parent / "downloads"
    for leftover in (prefix, downloads):
        if leftover.exists():
            shutil.rmtree(leftover)
    specs = [f"postgresql {POSTGRES_MAJOR}.*", f"postgis {POSTGIS_SERIES}.*"]
    result = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("fetch.py"), prefix, downloads, *specs],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        pass_fds=[lock],
        umask=0o022,
    )
    if result.returncode:
        cause = result.stdout.strip() or f"The download ended with status {result.returncode}. Try again."
        raise SetupError(f"Could not fetch PostgreSQL and PostGIS. {cause}\n{USE_EXTERNAL}")
    shutil.rmtree(downloads)
    os.sync()  # After a power cut, the receipt must not vouch for files that never reached the disk.
    (prefix / "installed-at").write_bytes(bytes(prefix))
