"""What a benchmark returns, and the two ways to print it."""

from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table

_COLUMNS = ("Benchmark", "Work", "Measured", "Target", "Ratio", "Met")


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str
    ratio: str
    met: bool


def under(work, value, limit, unit):
    return Figure(work, f"{value:.1f} {unit}", f"under {limit:,} {unit}", _share(value, limit), value < limit)


def at_most(work, count, limit):
    return Figure(work, str(count), f"at most {limit}", _share(count, limit), count <= limit)


def at_least(work, value, limit, unit):
    return Figure(work, f"{value:,.0f} {unit}", f"at least {limit:,} {unit}", f"{value / limit:.2f}x", value >= limit)


def within(work, seconds, baseline_seconds, factor):
    ratio = seconds / baseline_seconds
    measured = f"{seconds * 1000:.2f} ms against {baseline_seconds * 1000:.2f} ms"
    return Figure(work, measured, f"within {factor}x", f"{ratio:.2f}x", ratio <= factor)


def print_table(conditions, results):
    table = Table(*_COLUMNS, box=box.SIMPLE_HEAD)
    for row in _rows(results):
        table.add_row(*row, style=None if row[-1] == "yes" else "red")
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(conditions, table)


def print_markdown(conditions, results):
    print(conditions, end="\n\n")
    for row in (_COLUMNS, ["---"] * len(_COLUMNS), *_rows(results)):
        print(f"| {' | '.join(row)} |")


def _share(value, limit):
    return f"{value / limit:.2f} of the limit"


def _rows(results):
    for name, figures in results.items():
        for figure in figures:
            yield name, figure.work, figure.measured, figure.target, figure.ratio, "yes" if figure.met else "NO"
