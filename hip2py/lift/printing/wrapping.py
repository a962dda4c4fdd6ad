"""Breaks long lines inside their brackets."""

import re

WIDTH = 120
_PIECE = re.compile(
    r"""b?"(?:\\.|[^"\\])*"|b?'(?:\\.|[^'\\])*'|[(\[{]|[)\]}]|, | (?:or|and|if|else|<<|>>|[-+*/|&^]) """
)
_RANKS = {", ": 0, " if ": 1, " else ": 1, " or ": 2, " and ": 3, " * ": 5, " / ": 5}


def wrapped(line: str, indent: str) -> list[str]:
    if len(indent) + len(line) <= WIDTH:
        return [indent + line]
    breaks, depths = [], [0]  # where, and how bad a place that is
    for piece in _PIECE.finditer(line):
        text = piece[0]
        if text in "([{":
            is_index = text == "[" and line[piece.start() - 1] not in " ([="
            depths.append(depths[-1] + (16 if is_index else 10))
            if line[piece.end()] not in ")]}":
                breaks.append((piece.end(), depths[-1] + 8))
        elif text in ")]}":
            depths.pop()
        elif depths[-1] and (text == ", " or text[0] == " "):
            breaks.append(
                (piece.end() if text == ", " else piece.start() + 1, depths[-1] + _RANKS.get(text, 4))
            )
    lines, start, margin, next_break = [], 0, indent, 0
    continued = indent + " " * (8 if line.endswith(":") else 4)
    while len(margin) + len(line) - start > WIDTH and next_break < len(breaks):
        last = next_break
        while last + 1 < len(breaks) and len(margin) + breaks[last + 1][0] - start <= WIDTH:
            last += 1
        chosen = min(
            range(last, next_break - 1, -1), key=lambda n: breaks[n][1] + 30 * (breaks[n][0] - start < 20)
        )
        lines.append(margin + line[start : breaks[chosen][0]].rstrip())
        start, margin, next_break = breaks[chosen][0], continued, chosen + 1
    return [*lines, margin + line[start:]]
