"""Has LLVM optimise its assembly language, and turn it into an object file."""

import threading
from functools import cache

import llvmlite.binding as llvm

from hip2py.lower.target import Target

# LLVM's context serves one thread at a time.
_lock = threading.Lock()


@cache
def _machine(target: Target, effort: int = 2) -> llvm.TargetMachine:
    triple = llvm.Target.from_default_triple()
    return triple.create_target_machine(
        target.cpu, target.features, opt=effort, reloc="pic", codemodel="small"
    )


def optimized(source: str, target: Target) -> llvm.ModuleRef:
    machine = _machine(target)
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    # Code with lanes is vectors already.
    is_scalar = "shufflevector" not in source
    tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = is_scalar
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return module


def object_file(source: str, target: Target, effort: int = 2) -> bytes:
    with _lock:
        return bytes(_machine(target, effort).emit_object(optimized(source, target)))
