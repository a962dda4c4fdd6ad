"""The tutorial's commands and the Python examples do what their pages say, and links lead somewhere."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from commands import call, output_of

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def test_the_tutorials_commands(tmp_path):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks("tutorial.md", "console")), re.M)
    assert len(steps) > 4
    for command, expected in steps:
        result = call(*shlex.split(command), cwd=tmp_path)
        printed = result.stderr.replace(f"{tmp_path}/", "") + result.stdout
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", ["tutorial.md", "python.md"])
def test_python_examples(page, tmp_path):
    examples = blocks(page, "python")
    assert examples
    (tmp_path / "example.py").write_text("".join(examples))
    output_of("python", tmp_path / "example.py", cwd=ROOT)


def test_links_lead_to_files():
    prose = {page: re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text()) for page in PAGES}
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):#]+)[^):]*\)", prose[page])]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert {link for page, link in links if page == PAGES[0]} >= {f"docs/{page.name}" for page in PAGES[1:]}
