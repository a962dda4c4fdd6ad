"""Library code is not the user's, so LLVM inlines and simplifies it before it is lifted."""

import re
from collections.abc import Collection, Iterator

from hip2py.frontend.ir.instructions import ATTACHMENTS
from hip2py.frontend.ir.module import Module

_LINKAGE = re.compile(r"^define (?:(?:private|internal|linkonce\w*|weak\w*|available_externally) )?")
_DECORATION = re.compile(r',? comdat(\(\$("[^"]*"|[^)]*)\))?|,? ![a-z_.]+ ![0-9]+')
_GROUP = re.compile(r" #[0-9]+")
# These keep the shape of the control flow, the width of counters and every signature.
_CLEAN_UP = ("sroa", "instruction_combine", "sccp", "simplify_cfg")
_PASSES = (
    *("sroa", "simplify_cfg", "always_inliner", *_CLEAN_UP),
    *("loop_simplify", "lcssa", "loop_rotate", "loop_unroll", *_CLEAN_UP),
    *("sroa", "instruction_combine", "dead_store_elimination", "aggressive_dce", "simplify_cfg"),
)


def simplify(
    module: Module, reachable: Collection[str], library: Collection[str], roots: Collection[str]
) -> Module:
    """A module in which each function of `library` that other code names is defined."""
    import llvmlite.binding as llvm

    entries = {
        *roots,
        *(other for name in reachable if name not in library for other in module.mentions(name)),
    }
    parsed = llvm.parse_assembly(
        "\n".join(_lines(module, reachable, library, entries)), llvm.create_context()
    )
    llvm.initialize_all_targets()
    machine = llvm.Target.from_triple(parsed.triple).create_target_machine()
    passes = llvm.create_new_module_pass_manager()
    for name in _PASSES:
        getattr(passes, f"add_{name}_pass")()
    passes.run(parsed, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2)))
    return Module(str(parsed))


def _lines(
    module: Module, reachable: Collection[str], library: Collection[str], entries: Collection[str]
) -> Iterator[str]:
    yield from module.target_lines
    yield from module.type_lines.values()
    for line in module.attribute_lines.values():
        yield re.sub(r" (noinline|optnone)\b", "", line).replace("{", '{ "no-builtins"', 1)
    for name in reachable:
        if name in module.variable_lines:
            line = module.variable_lines[name]
            start = line.rfind('"') + 1 if ' c"' in line else 0
            yield line[:start] + _DECORATION.sub("", line[start:])
            continue
        header, *body = module.function_lines[name]
        header = _DECORATION.sub("", header)
        if name not in library:
            yield re.sub(r" (personality .*|section .*|\{)$", "", _LINKAGE.sub("declare ", header))
            continue
        header = _LINKAGE.sub("define " if name in entries else "define linkonce_odr ", header)
        yield _GROUP.sub(r"\g<0> alwaysinline", header, 1)
        yield from (
            ATTACHMENTS.sub("", line) if "!" in line else line for line in body if "#dbg_" not in line
        )
        yield "}"
