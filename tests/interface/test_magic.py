from jupyter_client.manager import run_kernel


def execute(client, code):
    printed = []

    def collect(message):
        printed.append(message["content"].get("text", ""))

    reply = client.execute_interactive(code, output_hook=collect, timeout=240)
    return reply["content"]["status"], "".join(printed)


def test_cells_in_a_real_kernel(tmp_path):
    with run_kernel(cwd=str(tmp_path)) as client:
        assert execute(client, "%load_ext hip2py") == ("ok", "")
        assert execute(
            client, "%%hip\n__global__ void square(int* v) { v[threadIdx.x] *= v[threadIdx.x]; }"
        ) == ("ok", "")
        call = "import numpy as np\nv = np.arange(4, dtype=np.int32)\nsquare[1, 4](v)\nprint(v)"
        assert execute(client, call) == ("ok", "[0 1 4 9]\n")

        by_hand = (
            "from hip2py.lang import *\n@kernel\ndef bump(v: Ptr[i32]) -> None:\n    v[threadIdx.x] += 1\n"
        )
        assert execute(client, f"{by_hand}bump[1, 4](v)\nprint(v)") == ("ok", "[ 1  2  5 10]\n")

        racy = "%%hip --check racy\n__global__ void add(int* v) { *v += 1; }"
        assert execute(client, racy) == ("ok", "")
        attempt = "try: racy.add[2, 1](v)\nexcept Exception as fault: print(fault.finding.kind)"
        assert execute(client, attempt) == ("ok", "race\n")

        program = '%%hip --run -DN=7\n#include <cstdio>\nint main() { printf("%d\\n", N); }'
        assert execute(client, program) == ("ok", "7\n")

        status, printed = execute(client, "%%hip\n\n__global__ void broken() { nothing; }")
        assert status == "error" and ".hip:3:" in printed and "Traceback" not in printed
