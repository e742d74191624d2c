"""What a benchmark returns, and the two ways to print it."""

from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table

_COLUMNS = ("Benchmark", "Work", "Measured", "Baselines", "Target", "Ratio", "Met")


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str
    ratio: str
    met: bool | None
    """None where there is no target."""
    baselines: str = ""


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


def for_comparison(work, measured, ratio=""):
    return Figure(work, measured, "", ratio, None)


def beside(work, seconds, wrong):
    """Ours against the best baseline that is not among the `wrong`."""
    theirs = {name: time for name, time in seconds.items() if name != "ours"}
    best = min(theirs.keys() - wrong, key=theirs.get)
    ratio = seconds["ours"] / theirs[best]
    listed = "; ".join(f"{name} {_ms(time)}{' (incorrect)' * (name in wrong)}" for name, time in theirs.items())
    return Figure(work, _ms(seconds["ours"]), f"within 1x of {best}", f"{ratio:.2f}x", ratio <= 1, listed)


def _ms(seconds):
    return f"{seconds * 1000:,.{0 if seconds >= 0.1 else 2}f} ms"


def print_table(conditions, results):
    table = Table(*_COLUMNS, box=box.SIMPLE_HEAD)
    for row in _rows(results):
        table.add_row(*row, style="red" if row[-1] == "NO" else None)
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 250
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
            met = {True: "yes", False: "NO", None: ""}[figure.met]
            yield name, figure.work, figure.measured, figure.baselines, figure.target, figure.ratio, met
