"""Writing figures into docs/benchmarks.md, and its chart beside it."""

from tests.bench.chart import draw
from tests.bench.figures import markdown

_START, _END = "<!-- figures -->\n", "<!-- end of figures -->\n"


def write_page(page, conditions, rows, order):
    """Benchmarks that have no row among `rows` keep those that the page has."""
    before, rest = page.read_text(encoding="utf-8").split(_START)
    table, after = rest.split(_END)
    old = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines() if line.startswith("|")]
    kept = set(order) - {row[0] for row in rows}
    rows = sorted([*rows, *(row for row in old if row[0] in kept)], key=lambda row: order.index(row[0]))
    page.write_text(f"{before}{_START}\n{markdown(conditions, rows)}\n\n{_END}{after}", encoding="utf-8")
    page.with_suffix(".svg").write_text(draw(rows), encoding="utf-8")
