"""What an object file or a module holds in place of GPU code: the kernels' Python, as text."""

import json
import re
from typing import NamedTuple

# In two parts, so that a search of some binary never finds this file's own text.
_MARK = b"# hip2py " + b"kernels: "
_IMAGE = re.compile(re.escape(_MARK) + rb"\{[^\0]*")


class FatBinary(NamedTuple):
    source: str
    architecture: str
    defined: list[str]
    undefined: dict[str, tuple[str, tuple[str, int, int] | None]]  # a readable name, and a use
    text: str

    def image(self) -> bytes:
        """A C string: one comment that describes the unit, then the translation."""
        description = {name: value for name, value in self._asdict().items() if name != "text"}
        return _MARK + f"{json.dumps(description)}\n{self.text}\0".encode(errors="surrogateescape")


def parse(image: bytes) -> FatBinary | None:
    if not image.startswith(_MARK):
        return None
    description, _, text = image[len(_MARK) :].rstrip(b"\0").decode(errors="surrogateescape").partition("\n")
    try:
        return FatBinary(**json.loads(description), text=text)
    except (ValueError, TypeError):
        return None


def find_all(linked: bytes) -> list[FatBinary]:
    return [binary for image in _IMAGE.findall(linked) if (binary := parse(image))]
