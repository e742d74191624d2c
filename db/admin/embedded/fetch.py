"""A script that installs conda-forge packages: `fetch.py PREFIX DOWNLOADS SPEC...`.

It has a process of its own, so that the solver's memory never stays with a server.
Progress goes to stderr. On failure, stdout says what went wrong and what to do.
"""

import asyncio
import platform
import sys
from pathlib import Path

from rattler import Client, Gateway, VirtualPackage, install, solve
from rattler.exceptions import GatewayError, InstallerError, IoError, SolverError
from rattler.install import InstallerReporter
from rich.console import Console
from rich.progress import Progress


class ProgressBar(InstallerReporter):
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.task = progress.add_task("Packages", total=None)

    def on_transaction_start(self, total_operations: int) -> None:
        self.progress.update(self.task, total=total_operations)

    def on_transaction_operation_complete(self, operation: int) -> None:
        self.progress.advance(self.task)


async def fetch(prefix: Path, downloads: Path, specs: list[str]) -> None:
    client = Client.default_client()
    with Progress(console=Console(stderr=True), redirect_stdout=False) as progress:
        bar = ProgressBar(progress)  # type: ignore[abstract]  # The other hooks do nothing by default.
        records = await solve(
            ["conda-forge"],
            specs,
            gateway=Gateway(cache_dir=downloads / "index", client=client),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=downloads / "packages", client=client, reporter=bar)


def main() -> int:
    prefix, downloads, *specs = sys.argv[1:]
    try:
        asyncio.run(fetch(Path(prefix), Path(downloads), specs))
    except SolverError as error:
        print(f"conda-forge has no build for {platform.platform()}: {error}")
    except (GatewayError, InstallerError, IoError) as error:
        print(f"{error}\nThe first start needs the internet and 1 GB of free disk. Check both and try again.")
    except KeyboardInterrupt:
        print("The download was interrupted. Try again.")
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
