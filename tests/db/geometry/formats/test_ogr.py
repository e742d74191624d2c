import subprocess
import sys

PROGRAM = """
import pyogrio
from db.geometry.formats.ogr import _allow_only

for driver in ("GPKG", "LIBKML", "GPKG"):
    _allow_only(driver)
    print(*pyogrio.list_drivers())
"""


def test_gdal_is_kept_to_one_driver_at_a_time():
    """This rests on a private function of pyogrio. It has its own process, because other tests need the drivers."""
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=120)
    assert ran.stdout.splitlines() == ["GPKG", "LIBKML", "GPKG"], ran.stderr
