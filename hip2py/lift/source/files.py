"""A source's code and comments, line by line."""

import ast
import re
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from hip2py.frontend.clang import HEADERS, zig_directory

_LEXEME = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<![0-9A-Fa-f])'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
_LONGEST_STATEMENT, _LONGEST_LINE = 16, 800
_LIBRARY_FOLDERS = re.compile(
    r"^/usr/(local/)?(include|lib\w*)/|^/opt/rocm|/include/c\+\+/|/(include/)(rocprim|hipcub|hiprand|rocrand)/|/thrust/"
)


def is_library_file(path: str) -> bool:
    return (
        not path
        or path.startswith((str(HEADERS), str(zig_directory())))
        or bool(_LIBRARY_FOLDERS.search(path))
    )


class Comment(NamedTuple):
    text: str
    is_trailing: bool  # It follows code on its line.


class SourceFile:
    def __init__(self, path: str) -> None:
        try:
            self.text = Path(path).read_bytes().decode(errors="replace").replace("\r\n", "\n")
        except OSError:
            self.text = ""  # `#line` may name any file.
        self.comments: dict[int, Comment] = {}
        self.letters: dict[int, list[int]] = {}
        self._line, self._counted = 1, 0
        self.code = _LEXEME.sub(self._blank, self.text)
        self.lines = self.code.split("\n")

    def _blank(self, match: re.Match[str]) -> str:
        """Takes a comment or a string out of the code, keeping the line numbers."""
        self._line += self.text.count("\n", self._counted, match.start())
        self._counted = match.start()
        if match[0].startswith("/"):
            follows_code = bool(
                self.text[self.text.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
            )
            for offset, line in enumerate(match[0].removesuffix("*/").split("\n")):
                words = re.sub(r"^\s*(//+!?|/\*+!?|\*+(?=\s|$))? ?", "", line).rstrip()
                words = "".join(letter if letter.isprintable() else " " for letter in words)
                if words.strip():
                    self.comments[self._line + offset] = Comment(words, follows_code and not offset)
        elif re.fullmatch(r"'([ -[\]-~]|\\[ntr'\"\\])'", match[0]):
            self.letters.setdefault(self._line, []).append(ord(ast.literal_eval(match[0])))
        return " " + "\n" * match[0].count("\n")

    def statement_at(self, line: int) -> str:
        """The code from this line to the end of its statement, as far as a few lines show."""
        lines = self.lines[max(line - 1, 0) : line + _LONGEST_STATEMENT]
        depths = accumulate(code.count("(") - code.count(")") for code in lines)
        end = next(
            (n for n, depth in enumerate(depths) if depth <= 0 and not lines[n].rstrip().endswith(",")), 0
        )
        return " ".join(lines[: end + 1])[:_LONGEST_LINE]

    def comments_above(self, line: int) -> list[int]:
        """The lines of the comments just above a definition, which a template's head may precede."""
        above = line - 1
        while 0 < above <= len(self.lines) and above > line - 4 and self._continues_below(above):
            above -= 1
        first = above
        while 0 < first <= len(self.lines) and not self.lines[first - 1].strip() and self._is_written(first):
            first -= 1
        return [number for number in range(first + 1, above + 1) if number in self.comments]

    def opening_comments(self) -> list[str]:
        """Those above the first line of code, unless they describe that line."""
        first = next((number for number, line in enumerate(self.lines, 1) if line.strip()), 1)
        own = [] if self.lines[first - 1].lstrip().startswith("#i") else self.comments_above(first)
        return [
            self.comments[line].text for line in range(1, first) if line in self.comments and line not in own
        ]

    def _continues_below(self, line: int) -> bool:
        code = self.lines[line - 1].strip()
        return bool(code) and not code.startswith("#") and not code.endswith((";", "}", "{", ":"))

    def _is_written(self, line: int) -> bool:
        return bool(self._raw_lines[line - 1].strip())

    @cached_property
    def _raw_lines(self) -> list[str]:
        return self.text.split("\n")
