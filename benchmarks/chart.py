"""Draws speed-ups as an SVG bar chart on a logarithmic scale."""

import math
from xml.sax.saxutils import escape

LABEL_WIDTH, PLOT_WIDTH, ROW, TOP = 130, 560, 20, 56
COLOURS = {"compute": "#2b6cb0", "memory": "#2f855a", "launch": "#718096"}


def text(x: float, y: float, words: str, anchor: str = "start", fill: str = "#1a202c") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'


def draw(title: str, bars: list[tuple[str, str, float]]) -> str:
    """Each bar is a name, a key of COLOURS and a ratio."""
    powers = [math.log2(ratio) for _, _, ratio in bars]
    low, high = min(-1, math.floor(min(powers))), max(1, math.ceil(max(powers)))
    width, bottom = LABEL_WIDTH + PLOT_WIDTH + 50, TOP + ROW * len(bars)

    def x_of(power: float) -> float:
        return LABEL_WIDTH + PLOT_WIDTH * (power - low) / (high - low)

    shapes = [f'<rect width="{width}" height="{bottom + 30}" fill="white"/>', text(10, 22, title)]
    for index, (group, colour) in enumerate(COLOURS.items()):
        shapes.append(text(LABEL_WIDTH + 90 * index, 44, f"■ {group}", fill=colour))
    for power in range(low, high + 1):
        stroke = "#e2e8f0" if power else "#1a202c"
        shapes.append(f'<path d="M{x_of(power):.0f} {TOP}V{bottom}" stroke="{stroke}"/>')
        shapes.append(text(x_of(power), bottom + 18, f"{2.0**power:g}x", "middle"))
    for row, ((name, group, ratio), power) in enumerate(zip(bars, powers, strict=True)):
        y = TOP + ROW * row
        left, right = sorted((x_of(0), x_of(power)))
        shapes.append(
            f'<path d="M{left:.0f} {y + 3}H{right:.0f}v{ROW - 6}H{left:.0f}z" fill="{COLOURS[group]}"/>'
        )
        shapes += [text(LABEL_WIDTH - 8, y + 14, name, "end"), text(right + 5, y + 14, f"{ratio:.1f}x")]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 30}"'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="13">', *shapes, "</svg>\n"])
