import json

from commands import call, write

from hip2py.runtime import capi, tracing
from hip2py.runtime.interface import ffi

PROGRAM = """
#include <hip/hip_runtime.h>
__device__ int variable;
__managed__ int managed;
texture<float> picture;
surface<void, 1> canvas;
__global__ void set(int* p) { *p = variable + managed; }
int main(int argc, char**) {
  int* p;
  hipStream_t stream;
  hipStreamCreate(&stream);
  hipMalloc(&p, 4);
  for (int again = 0; again < 2; again++) set<<<2, 3, 0, stream>>>(p);
  hipMemcpy(&argc + 0, p, argc > 1 ? 0 : 4, hipMemcpyDeviceToHost);
  hipSetDevice(7);
  if (argc > 1) abort();
}
"""


def test_trace_and_statistics(tmp_path):
    write(tmp_path, {"a.hip": PROGRAM})
    result = call("hip2py", "run", "--trace", "out.json", "--stats", "a.hip", cwd=tmp_path)
    events = {
        event["name"]: event for event in json.loads((tmp_path / "out.json").read_text())["traceEvents"]
    }
    compiler_calls = {name for name in events if name.startswith("__hip")}
    assert len(compiler_calls) == 9
    assert events["__hipRegisterVar"]["args"]["deviceVar"] == "variable"
    assert events["__hipPushCallConfiguration"]["args"]["blockDim"] == {"x": 3, "y": 1, "z": 1}
    assert events["hipSetDevice"]["args"] == {"deviceId": 7, "return": "hipErrorInvalidDevice"}
    assert (events["set"]["cat"], events["set"]["tid"], events["set"]["args"]["grid"]) == (
        "kernel",
        1,
        [2, 1, 1],
    )
    assert (events["copy device to host"]["tid"], events["copy device to host"]["args"]) == (0, {"bytes": 4})
    counts = {line.split()[-1]: line.split()[0] for line in result.stderr.splitlines() if line}
    assert (result.returncode, counts["set"], counts["hipMalloc"]) == (0, "2", "1")

    assert call("hip2py", "run", "--trace", "out.json", "a.hip", "--", "fail", cwd=tmp_path).returncode != 0
    assert json.loads((tmp_path / "out.json").read_text())["traceEvents"][-1]["name"] == "hipSetDevice"


def test_subscriber():
    records, count = [], ffi.new("int*")
    tracing.subscribe(records.append)
    capi.function("hipGetDeviceCount")(count)
    tracing.unsubscribe(records.append)
    capi.function("hipGetDeviceCount")(count)
    assert [(r.name, list(r.arguments), r.result) for r in records] == [
        ("hipGetDeviceCount", ["count"], "hipSuccess")
    ]
