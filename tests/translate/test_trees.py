"""Trees of sources, and headers by themselves."""

import json
import sys

from commands import call, output_of, write

HEADER = """
    #pragma once
    #include <hip/hip_runtime.h>
    #include <stdint.h>
    #ifdef NEVER
    #define FLAGS 1
    #else
    #define FLAGS (0x10u | 1 << 2)
    #endif
    #define TEXT "not a number"
    constexpr double HALF = 0.5;
    enum Level { Low = -1, High = FLAGS };
    typedef struct { uint8_t tag; uint64_t id : 40; } record_t;
    typedef union args_u {
      struct { dim3 grid; size_t bytes; } __launch;
      char lambda[3];
    } args_t;
    typedef struct opaque* handle_t;
    extern "C" __device__ unsigned lanes(const record_t* from, int);
    namespace api { int open(handle_t* out, Level level); int open(const char* name); }
    inline int doubled(int x) { return 2 * x; }
"""
INSPECT = """
from api import *
from hip2py.lang import sizeof
print(FLAGS, HALF, Level.Low, Level.High, sizeof(record_t), sizeof(args_t), *args_t.__ctype__.fields, handle_t)
print(lanes.signature.parameters, open_i8_ptr.symbol, doubled.kind)
"""
TREE = {
    "include/grid.h": """
        #pragma once
        #include <hip/hip_runtime.h>
        #include <vector>
        struct Cell { int value, weight; };
        static inline __host__ __device__ int mass(Cell cell) { return cell.value * cell.weight; }
        int total(const std::vector<Cell>& cells);
        void report(int sum);
    """,
    "solver/grid.cpp": """
        #include "grid.h"
        int total(const std::vector<Cell>& cells) {
          int sum = 0;
          for (Cell cell : cells) sum += mass(cell);
          report(sum);
          return sum;
        }
    """,
    "solver/main.hip": """
        #include "grid.h"
        __global__ void show(Cell cell) { printf("device %d\\n", mass(cell)); }
        void report(int sum) { printf("host %d\\n", sum); }
        int main() { show<<<1, 1>>>(Cell{total({{2, 3}, {FACTOR, 1}}), 2}); hipDeviceSynchronize(); }
    """,
    "2nd-tool/main.c": '#include <stdio.h>\nstruct Cell { char c; };\nint main(void) { puts("tool"); }',
    "broken.cpp": "int main() { return }",
}


def test_a_header_translates_alone(tmp_path):
    write(tmp_path, {"api.h": HEADER})
    output_of("hip2py", "translate", "api.h", cwd=tmp_path)
    assert output_of(sys.executable, "-c", INSPECT, cwd=tmp_path).splitlines() == [
        "20 0.5 -1 20 8 24 _launch lambda_ Ptr[opaque]",
        "{'from_': Ptr[record_t], 'argument': i32} _ZN3api4openEPKc host",
    ]


def test_a_tree_becomes_a_package(tmp_path):
    source, out = tmp_path / "src", tmp_path / "out"
    command = "hipcc -I../include -DFACTOR=10 -c main.hip -o main.o"
    database = [{"directory": str(source / "solver"), "file": "main.hip", "command": command}]
    write(source, {**TREE, "compile_commands.json": json.dumps(database)})

    def translate():
        result = call("hip2py", "translate", "src", "-o", "out", "--report", "report.json", cwd=tmp_path)
        rows = json.loads((tmp_path / "report.json").read_text())["files"]
        return result, {row["file"]: row["status"] for row in rows}

    result, statuses = translate()
    assert result.returncode == 1 and "broken.cpp:1:" in result.stderr
    assert result.stderr.endswith("5 files: 4 written, 0 unchanged, 1 failed\n")
    assert statuses == {**dict.fromkeys(TREE, "written"), "broken.cpp": "failed"}
    assert [
        path.relative_to(out).as_posix() for path in out.rglob("*.py") if "def mass" in path.read_text()
    ] == ["include/grid.py"]
    assert output_of(sys.executable, "-m", "out.solver.main", cwd=tmp_path) == "host 16\ndevice 32\n"
    assert output_of("hip2py", "run", out / "_2nd_tool" / "main.py") == "tool\n"
    assert (
        output_of(sys.executable, "-c", "import out.solver.grid as g; print(g.report.name)", cwd=tmp_path)
        == "report\n"
    )

    edited = out / "solver" / "grid.py"
    edited.write_text(edited.read_text() + "# mine\n")
    write(source, {"broken.cpp": "int main() { return 4; }"})
    _, statuses = translate()
    assert statuses == {
        **dict.fromkeys(TREE, "unchanged"),
        "broken.cpp": "written",
        "solver/grid.cpp": "failed",
    }
    assert edited.read_text().endswith("# mine\n")
