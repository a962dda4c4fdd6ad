"""The commands and the Python examples do what their pages say, and links lead somewhere."""

import doctest
import re
import shutil
from pathlib import Path

import pytest
from commands import call, output_of, write

import hip2py

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
# These need the network, minutes, a card, or tools that tests/build tries on projects of its own.
NOT_RUN = re.compile(r"pip install|pytest|benchmarks/|cuda|cmake|mpicc|\.f90")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def steps(page):
    """Each command, with the transcript that follows it, if any."""
    found = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M)
    found += [(line, "") for line in "".join(blocks(page, "sh")).splitlines() if line]
    if page == README:
        found += [(cell, "") for cell in re.findall(r"\| `((?:hip2py|make) [^`]*)` \|", page.read_text())]
    return [(line.removeprefix("uv run "), shown) for line, shown in found if not NOT_RUN.search(line)]


@pytest.fixture
def folder(tmp_path):
    """The samples, and the files that the pages ask the reader to imagine."""
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    hello = (ROOT / "samples" / "hello.hip").read_text()
    makefile = "prog: prog.hip\n\t$(CC) $< -o $@\n"
    write(tmp_path, {"prog.hip": hello, "src/solver/main.cpp": hello, "Makefile": makefile})
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if steps(page)], ids=lambda page: page.stem)
def test_commands(page, folder):
    for command, shown in steps(page):
        if command.startswith("make") and not shutil.which("make"):
            pytest.skip("make is not installed")
        typed = "".join(re.findall(r"^\(Pdb\) (.*\n)", shown, re.M))
        result = call("sh", "-c", command, cwd=folder, stdin=typed)
        printed, expected = result.stderr + result.stdout, re.sub(r"(?m)^(\(Pdb\) ).*\n", r"\1", shown)
        if shown:
            assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed
        else:
            assert result.returncode == 0, f"{command}\n{printed}"


def test_the_readmes_python_is_its_kernels_translation():
    assert blocks(README, "python")[0] in hip2py.load(f"\n{blocks(README, 'cpp')[0]}").python_source


@pytest.mark.parametrize("page", ["tutorial.md", "python.md"])
def test_python_examples(page, tmp_path):
    examples = blocks(ROOT / "docs" / page, "python")
    assert examples
    (tmp_path / "example.py").write_text("".join(examples))
    output_of("python", tmp_path / "example.py", cwd=ROOT)


def test_every_option_and_variable_is_documented():
    helps = "".join(output_of("hip2py", command, "--help") for command in ("run", "translate"))
    code = "".join(path.read_text() for path in (ROOT / "hip2py").rglob("*.py"))
    names = {*re.findall(r"(?m)^  (?:-\w+, )?(--[\w-]+)", helps), *re.findall(r'"(HIP2PY_\w+)"', code)}
    documented = set(re.findall(r"--[\w-]+|HIP2PY_\w+", "".join(page.read_text() for page in PAGES)))
    assert {"--check", "HIP2PY_CACHE"} < names
    assert names - documented <= {"--std", "--output", "--jobs"}  # The pages use their short forms.


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {"", *(re.sub(r"[^\w -]", "", title).replace(" ", "-").lower() for title in titles)}


def test_links_lead_to_files_and_headings():
    linked = set()
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, file, anchor)
            if page == README:
                linked.add(target)
    assert linked >= set(PAGES[1:])
