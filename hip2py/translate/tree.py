"""Translates a tree of sources into a package.

Files that include the same header of the tree, or call each other, form a group. A group is lifted as
a whole, so that each definition is written once; groups are lifted in parallel, and cached apart.
"""

import marshal
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path
from typing import Literal, NamedTuple

from hip2py import cache
from hip2py.errors import Hip2pyError
from hip2py.failures import explain
from hip2py.frontend.options import CompileOptions
from hip2py.lift.compiled import Compiled
from hip2py.lift.programs import translate_group
from hip2py.lift.tree import names
from hip2py.translate import tree_files
from hip2py.translate.compiling import compile_file, is_header
from hip2py.translate.writing import write_modules


class Outcome(NamedTuple):
    file: Path
    module: str
    status: Literal["written", "unchanged", "failed"]
    error: str = ""


class _Part(NamedTuple):
    """What is kept of a compiled file. Its IR is read from the cache again when its group is lifted."""

    file: Path
    options: CompileOptions
    digest: str
    included: list[Path]  # those of the tree
    defined: set[str]
    needed: set[str]


class _Group(NamedTuple):
    parts: list[_Part]
    modules: dict[str, str]  # by the path of each file, those that are included first
    library: str
    output: str
    libraries: Sequence[str]


class Tree:
    def __init__(
        self, root: Path, output: Path, options: CompileOptions, libraries: Sequence[str], force: bool
    ) -> None:
        self.root, self.output = Path(os.path.abspath(root)), Path(os.path.abspath(output))
        self.files = tree_files.find_files(self.root, self.output)
        if not self.files:
            raise Hip2pyError(f"{root} holds no sources or headers")
        self._modules = tree_files.module_names(self.root, self.files)
        self._taken = {*self._modules.values()}
        self._options = tree_files.options_for(self.root, self.files, options)
        self._libraries = libraries
        self._force = force
        self._outcomes: dict[Path, Outcome] = {}

    def translate(self, jobs: int, advance: Callable[[], object]) -> list[Outcome]:
        """`advance` is called twice for each file."""
        parts = self._compile([file for file in self.files if not is_header(file)], jobs, advance)
        for part in reversed(parts):  # A header is compiled as the first source that includes it is.
            self._options.update({header: part.options for header in part.included if is_header(header)})
        parts += self._compile([file for file in self.files if is_header(file)], jobs, advance)
        # A header that does not compile alone still gives what its users need of it.
        for header in {file for part in parts for file in part.included if is_header(file)}:
            self._outcomes.pop(header, None)
        for _ in self._outcomes:
            advance()
        groups = [self._group(members) for members in _connected(parts)]
        for group, (texts, errors) in _lifted(groups, jobs):
            self._write(group, texts, errors)
            for _ in group.modules:
                advance()
        return [self._outcomes[file] for file in self.files]

    def _compile(self, files: list[Path], jobs: int, advance: Callable[[], object]) -> list[_Part]:
        def attempt(file: Path) -> _Part | None:
            try:
                return self._part(compile_file(file, self._options[file]))
            except Exception as error:
                self._outcomes[file] = Outcome(file, self._modules[file], "failed", explain(error))
                return None
            finally:
                advance()

        with ThreadPoolExecutor(jobs) as pool:
            return list(filter(None, pool.map(attempt, files)))

    def _part(self, compiled: Compiled) -> _Part:
        included = [path for path in map(Path, compiled.included) if path in self._modules]
        own = (Path(file).read_bytes() for file in compiled.own_files())
        digest = cache.digest(
            compiled.host, compiled.device, repr(compiled.options), repr(compiled.header), *own
        )
        return _Part(compiled.source, compiled.options, digest, included, *compiled.symbols())

    def _group(self, parts: list[_Part]) -> _Group:
        depth = {part.file: len(part.included) for part in parts}
        files = sorted(
            {file for part in parts for file in (part.file, *part.included)},
            key=lambda f: (not is_header(f), depth.get(f, 0), f),
        )
        modules = {str(file): self._modules[file] for file in files}
        package = os.path.commonprefix([name.split(".")[:-1] for name in modules.values()])
        library = names.unique(
            ".".join([*package, f"{self._modules[parts[0].file].rpartition('.')[2]}_library"]), self._taken
        )
        self._taken.add(library)
        return _Group(parts, modules, library, str(self.output), self._libraries)

    def _write(self, group: _Group, texts: dict[str, str], errors: dict[str, str]) -> None:
        def write(module: str) -> bool:
            path = self.output.joinpath(*module.split("."))
            for folder in (path.parent, *path.parent.parents)[: module.count(".") + 1]:
                if not (folder / "__init__.py").exists():
                    write_modules({folder / "__init__.py": '"""Translated by hip2py."""\n'}, self._force)
            return write_modules({path.with_suffix(".py"): texts[module]}, self._force)

        for file, module in group.modules.items():
            outcome = Outcome(Path(file), module, "failed", errors.get(file, ""))
            try:
                if not outcome.error and Path(file) not in self._outcomes:
                    changes = [write(name) for name in (group.library, module) if name in texts]
                    outcome = outcome._replace(status="written" if any(changes) else "unchanged")
            except Hip2pyError as error:
                outcome = outcome._replace(error=str(error))
            self._outcomes.setdefault(outcome.file, outcome)


def _connected(parts: list[_Part]) -> list[list[_Part]]:
    definers = defaultdict(list)
    for part in parts:
        for symbol in part.defined:
            definers[symbol].append(part.file)
    neighbours: dict[Path, set[Path]] = defaultdict(set)
    for part in parts:
        called = (
            max(definers[s], key=lambda f: len(os.path.commonpath([f, part.file])))
            for s in part.needed
            if s in definers
        )
        for other in (*part.included, *called):
            neighbours[part.file].add(other)
            neighbours[other].add(part.file)
    groups: dict[Path, list[_Part]] = {}
    for part in parts:
        pending = [] if part.file in groups else [part.file]
        members = groups.get(part.file, [])
        for file in pending:
            if file not in groups:
                groups[file] = members
                pending += neighbours[file]
        members.append(part)
    return list({id(members): members for members in groups.values()}.values())


Result = tuple[dict[str, str], dict[str, str]]  # each module's text by its name, and each error by its file


def _lifted(groups: list[_Group], jobs: int) -> Iterator[tuple[_Group, Result]]:
    keys = [cache.key(*(part.digest for part in group.parts), repr(group[1:])) for group in groups]
    missing = []
    for group, key in zip(groups, keys, strict=True):
        if data := cache.read("groups", key):
            yield group, marshal.loads(data)
        else:
            missing.append((group, key))
    with ProcessPoolExecutor(max(min(jobs, len(missing)), 1), get_context("spawn")) as pool:
        futures = {pool.submit(_lift, group): (group, key) for group, key in missing}
        for future in as_completed(futures):
            group, key = futures[future]
            cache.write("groups", key, marshal.dumps(future.result()))
            yield group, future.result()


def _lift(group: _Group) -> Result:
    """If the group fails, the files that fail alone are left out of it."""
    errors: dict[str, str] = {}

    def attempt(parts: list[_Part]) -> dict[str, str] | str:
        try:
            compiled = [compile_file(part.file, part.options) for part in parts]
            return translate_group(compiled, group.modules, group.library, group.output, group.libraries)
        except Exception as error:
            return explain(error)

    result = attempt(group.parts)
    if isinstance(result, str) and len(group.parts) > 1:
        errors = {str(part.file): error for part in group.parts if isinstance(error := attempt([part]), str)}
        good = [part for part in group.parts if str(part.file) not in errors]
        result = attempt(good) if errors and good else result
    return (
        ({}, dict.fromkeys(group.modules, result) | errors) if isinstance(result, str) else (result, errors)
    )
