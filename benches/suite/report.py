"""Results as Markdown and as a chart."""

from collections.abc import Iterable, Mapping
from html import escape

from .measure import Result

HEADER = ["Row", "regressd", "Other", "Other is", "Ratio", "Target", "Met"]
TITLE = "Times as fast as the peer (the line is 1×)"
LABEL_WIDTH, BAR_WIDTH, LINE_HEIGHT = 430, 330, 24
BLUE = 'fill="#0072b2"'
# A longer bar is cut, so that one huge lead does not flatten the rest.
LONGEST_BAR = 12


def print_table(lines: Iterable[list[str]]) -> None:
    """Prints each line as soon as it is known. The first is the header."""
    for number, cells in enumerate(lines):
        print(f"| {' | '.join(cells)} |", flush=True)
        if number == 0:
            print("|---" * len(cells) + "|")
    print()


def cells(name: str, result: Result) -> list[str]:
    ratio = "" if result.ratio is None else f"{result.ratio:.2f}×"
    target = "" if result.target is None else f"{'≤' if result.is_cost else '≥'} {result.target}×"
    met = {True: "yes", False: "**no**", None: ""}[result.met]
    figures = (_figure(value, result.unit) for value in (result.ours, result.other))
    return [name, *figures, result.against, ratio, target, met]


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def chart(results: Mapping[str, Result]) -> str:
    """A bar for each row that has a rival: how many times faster regressd is."""
    leads = [(name, row.ratio) for name, row in results.items() if row.ratio and not row.is_cost]
    scale = BAR_WIDTH / min(LONGEST_BAR, max([1, *(lead for _, lead in leads)]))
    width, height = LABEL_WIDTH + BAR_WIDTH + 60, LINE_HEIGHT * (len(leads) + 2)
    shapes = [
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{LABEL_WIDTH}" y="20" font-weight="bold">{TITLE}</text>',
    ]
    for line, (name, lead) in enumerate(leads, start=2):
        y, length = line * LINE_HEIGHT, min(lead * scale, BAR_WIDTH)
        shapes += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{y - 13}" width="{length:.1f}" height="17" {BLUE}/>',
            f'<text x="{LABEL_WIDTH + length + 6:.1f}" y="{y}">{lead:.1f}×</text>',
        ]
    shapes.append(f'<path d="M{LABEL_WIDTH + scale:.1f} 30V{height - 14}" stroke="#e69f00"/>')
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
