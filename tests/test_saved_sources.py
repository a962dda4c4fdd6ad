"""A source with every oddity that editors and people give one means what a clean one does, to every command."""

import numpy as np
import pytest
from commands import call, output_of

import hip2py

HEADER = "#include <hip/hip_runtime.h>\n// Gr@e\n#define TWICE(x) \\\n  (2 * (x))\nstruct Maß { int é; };"
SOURCE = """\
#include "défs.h"
__global__ void füll(int* p) {  // d@j@
  Maß π{int(threadIdx.x)};
  p[π.é] = TWICE(π.é);
}
int main() {
  int* p;
  hipMallocManaged(&p, 16);
  füll<<<1, 4>>>(p);
  hipDeviceSynchronize();
  printf("%d €", p[3]);
}"""


def as_windows_saves(text):
    """With CRLF, a byte-order mark, and Latin-1 in its comments."""
    return text.replace("\n", "\r\n").encode("utf-8-sig").replace(b"@", b"\xe9")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / 'mes "fichiers" é {1}'
    folder.mkdir()
    (folder / "défs.h").write_bytes(as_windows_saves(HEADER))
    (folder / "real").write_bytes(as_windows_saves(SOURCE))
    (folder / "MÖN PROG.HIP").symlink_to("real")
    folder.chmod(0o555)
    yield folder / "MÖN PROG.HIP"
    folder.chmod(0o755)


def test_translate(source, tmp_path):
    output_of("hip2py", "translate", source, "-o", tmp_path / "prog.py")
    assert output_of("python", tmp_path / "prog.py") == "6 €"


def test_cc(source, tmp_path):
    output_of("hip2py-cc", "-w", source, "-o", tmp_path / "mön prog")
    assert output_of(tmp_path / "mön prog") == "6 €"


def test_load(source):
    module, values = hip2py.load(str(source)), np.zeros(4, np.int32)
    module["füll"][1, 4](values)
    assert values.tolist() == [0, 2, 4, 6]
    with pytest.raises(hip2py.KernelFault, match=r"PROG.HIP:4:\d+: .*\n +4 \|   p\[π.é\] = TWICE\(π.é\);\n"):
        module.füll[1, 5](values)


def test_utf16_is_named(tmp_path):
    source = tmp_path / "wide.hip"
    source.write_text("int main() {}", "utf-16")
    for command in ["hip2py", "translate"], ["hip2py-cc"]:
        result = call(*command, source, cwd=tmp_path)
        assert result.returncode == 1 and "UTF-16" in result.stderr
    with pytest.raises(hip2py.Hip2pyError, match="UTF-16"):
        hip2py.load(source)
