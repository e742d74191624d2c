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
    measured = f"{_ms(seconds)} against {_ms(baseline_seconds)}"
    return Figure(work, measured, f"within {factor}x", f"{ratio:.2f}x", ratio <= factor)


def linear(work, seconds, small_seconds, times_larger, factor, most_seconds=None):
    ratio = seconds / small_seconds / times_larger
    target = f"within {factor}x per task" + (f", under {most_seconds} s" if most_seconds else "")
    met = ratio <= factor and (most_seconds is None or seconds < most_seconds)
    return Figure(work, f"{_ms(seconds)} against {_ms(small_seconds)}", target, f"{ratio:.2f}x", met)


def for_comparison(work, measured, ratio=""):
    return Figure(work, measured, "", ratio, None)


def beside(work, seconds, wrong, factor):
    """Ours against the best baseline that is not among the `wrong`."""
    theirs = {name: time for name, time in seconds.items() if name != "ours"}
    best = min(theirs.keys() - wrong, key=theirs.get)
    ratio = seconds["ours"] / theirs[best]
    listed = "; ".join(f"{name} {_ms(time)}{' (incorrect)' * (name in wrong)}" for name, time in theirs.items())
    return Figure(work, _ms(seconds["ours"]), f"within {factor}x of {best}", f"{ratio:.2f}x", ratio <= factor, listed)


def _ms(seconds):
    return f"{seconds * 1000:,.{0 if seconds >= 0.1 else 2}f} ms"


def _share(value, limit):
    return f"{value / limit:.2f} of the limit"


def rows_of(name, figures):
    met = {True: "yes", False: "NO", None: ""}
    return [[name, f.work, f.measured, f.baselines, f.target, f.ratio, met[f.met]] for f in figures]


def print_table(conditions, rows):
    table = Table(*_COLUMNS, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(cell.replace("; ", "\n") for cell in row), style="red" if row[-1] == "NO" else None)
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 220
    console.print(conditions, table)


def markdown(conditions, rows):
    lines = (f"| {' | '.join(row)} |" for row in (_COLUMNS, ["---"] * len(_COLUMNS), *rows))
    return "\n".join([conditions, "", *lines])
