"""The chart of ours beside the baselines, drawn from the rows of the table so that the two cannot disagree."""

import re
from html import escape

_SHOWN = re.compile(
    r"create 10 |5,000 mixed|every task's state, 1 |the newest \d+ actions, 1 |lock and finish, \d+ clients"
)
_BAR = re.compile(r"(\w+) (([\d,.]+) (ms|cycles/s))( \(incorrect\))?")
# The page shows through, so each colour has to stand out on white and on near black.
_INK, _OURS, _THEIRS = "#727b86", "#2b7de9", "#8c959f"
_WIDTH, _HEIGHT, _LINE, _NAMES, _LONGEST = 410, 124, 20, 126, 180


def draw(rows):
    panels = [
        (f"HTTP: {work}" if name == "http" else work[0].upper() + work[1:], _BAR.findall(f"ours {ours}; {theirs}"))
        for name, work, ours, theirs, *_ in rows
        if theirs and _SHOWN.match(work)
    ]
    width, height = 2 * _WIDTH, (len(panels) + 1) // 2 * _HEIGHT + _LINE
    note = "Shorter is faster, except in cycles/s. A hollow bar double-locked tasks or lost updates."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            f' role="img" font-family="system-ui, sans-serif" font-size="13" fill="{_INK}">',
            "<title>Mapledger beside its baselines</title>",
            *(line for place, panel in enumerate(panels) for line in _panel(place, *panel)),
            f'<text y="{height - 6}">{note}</text>',
            "</svg>\n",
        ]
    )


def _panel(place, title, bars):
    yield f'<g transform="translate({place % 2 * _WIDTH} {place // 2 * _HEIGHT})">'
    yield f'<text y="16" font-size="14" font-weight="bold">{escape(title)}</text>'
    values = [float(number.replace(",", "")) for _, _, number, _, _ in bars]
    for line, ((name, label, _, _, incorrect), value) in enumerate(zip(bars, values, strict=True)):
        top, length = 26 + line * _LINE, max(1, round(_LONGEST * value / max(values)))
        ours = name == "ours"
        paint = f'fill="none" stroke="{_THEIRS}"' if incorrect else f'fill="{_OURS if ours else _THEIRS}"'
        style = f' fill="{_OURS}" font-weight="bold"' if ours else ""
        yield f'<text y="{top + 12}"{style}>{"Mapledger" if ours else name}</text>'
        yield f'<rect x="{_NAMES}" y="{top}" width="{length}" height="14" rx="2" {paint}/>'
        yield f'<text x="{_NAMES + length + 6}" y="{top + 12}"{style}>{label}</text>'
    yield "</g>"
