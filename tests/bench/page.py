"""Writing figures into docs/benchmarks.md. Its opening table and its chart are made from the same rows."""

import re

from tests.bench.chart import draw
from tests.bench.figures import markdown

# The benchmark and work of a row, and the question that it answers. A question may quote its pattern's groups.
_HEADLINES = [
    ("http", r"lock and finish, (\d+) clients", r"How often can \1 clients lock and finish a task, over HTTP?"),
    ("interface", r"double locks, (\d+) mappers", r"With \1 mappers at once, how many locks were given twice?"),
    ("interface", r"lost updates, (\d+) mappers", r"With \1 mappers at once, how many actions were lost?"),
    ("scaling", r"finish, nearly done", "How long does finishing a task take, among 100,000 tasks against 1,000?"),
    ("subscribers", r"subscribers that got all .*", "How many live subscribers got every action, in order?"),
    ("subscribers", r"p99 from commit to client", "How soon do they see an action, 99 times in 100?"),
    ("creation", r"([\d,]+) tasks: a square, as a grid", r"How long does it take to create a grid of \1 tasks?"),
    ("snapshot", r"taskStates .*, ([\d,]+) tasks", r"How long does it take to read the states of \1 tasks?"),
    ("memory", r"idle after its start", "How much memory does an idle server use, without PostgreSQL?"),
    ("subscribers", r"the server's peak resident memory", "How much does it use with all those subscribers?"),
]


def write_page(page, conditions, rows, order):
    """Benchmarks that have no row among `rows` keep those that the page has."""
    text = page.read_text(encoding="utf-8")
    table = _part("figures").search(text)[0]
    old = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines() if line.startswith("|")]
    kept = set(order) - {row[0] for row in rows}
    rows = sorted([*rows, *(row for row in old if row[0] in kept)], key=lambda row: order.index(row[0]))
    text = _part("figures").sub(lambda _: f"\n{markdown(conditions, rows)}\n\n", text)
    text = _part("headlines").sub(lambda _: f"\n{_headlines(rows)}\n\n", text)
    page.write_text(text, encoding="utf-8")
    page.with_suffix(".svg").write_text(draw(rows), encoding="utf-8")


def _part(name):
    return re.compile(f"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)", re.DOTALL)


def _headlines(rows):
    lines = ["| Question | Measured |", "| --- | --- |"]
    for benchmark, pattern, question in _HEADLINES:
        [(work, measured)] = [row[1:3] for row in rows if row[0] == benchmark and re.fullmatch(pattern, row[1])]
        lines.append(f"| {re.sub(pattern, question, work)} | {measured} |")
    return "\n".join(lines)
