"""Measures Mapledger against its targets, and exits with 1 if one is missed. See docs/benchmarks.md."""

import argparse
import asyncio
import os
import sys

from tests.bench import (
    bulk,
    creation,
    interface,
    memory,
    over_http,
    round_trips,
    scaling,
    snapshot,
    synoptic,
    work_queue,
)
from tests.bench.figures import print_markdown, print_table
from tests.bench.harness import open_bench

BENCHMARKS = {
    "interface": interface.run,
    "http": over_http.run,
    "round-trips": round_trips.run,
    "scaling": scaling.run,
    "creation": creation.run,
    "snapshot": snapshot.run,
    "memory": memory.run,
    "bulk": bulk.run,
    "queue": work_queue.run,
    "synoptic": synoptic.run,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--markdown", action="store_true", help="print the table of docs/benchmarks.md")
    parser.add_argument("--quick", action="store_true", help="small sizes, only to see that all works")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}: choose from {', '.join(BENCHMARKS)}")

    # The servers under test run on default settings, whatever the developer's own are.
    kept = ("MAPLEDGER_TEST_DATABASE_URL", "MAPLEDGER_CACHE_DIR")
    for name in [name for name in os.environ if name.startswith("MAPLEDGER_") and name not in kept]:
        del os.environ[name]

    results = {}
    with open_bench(arguments.quick) as bench:
        for name in arguments.names or BENCHMARKS:
            bench.current = name
            bench.say("starting")
            results[name] = asyncio.run(BENCHMARKS[name](bench))
        (print_markdown if arguments.markdown else print_table)(bench.describe(), results)
    return 0 if all(figure.met is not False for figures in results.values() for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
