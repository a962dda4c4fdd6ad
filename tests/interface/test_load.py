import pickle

import numpy as np
import pytest

import hip2py

SOURCE = """
struct Particle { float mass; double x; int tag[2]; };
enum Mode { Copy, Double = 4 };
__device__ float bias = 1;
__constant__ int table[3] = {5, 6, 7};

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

__global__ void move(Particle* all, Particle by, Mode mode) {
  all[threadIdx.x].x += by.x * by.mass * mode + by.tag[1] + table[1];
}

template <class T, int N> __global__ void fill(T* out) { out[threadIdx.x] = N + bias; }

__global__ void lengths(const float4* v, float* out) {
  float4 p = v[threadIdx.x];
  out[threadIdx.x] = p.x + p.y + p.z + p.w;
}

__global__ void greet() { printf("thread %d\\n", (int)threadIdx.x); assert(threadIdx.x < 2); }
"""


@pytest.fixture(scope="module")
def module():
    return hip2py.load(SOURCE)


def floats(count):
    return np.arange(count, dtype=np.float32)


def test_a_kernel_changes_the_array_itself(module):
    y = np.ones(1000, np.float32)
    module.saxpy[4, 256](1000, 2, floats(1000), y)
    assert np.array_equal(y, 2 * floats(1000) + 1)


def test_overlapping_views_raise_no_alarm(module):
    both = floats(512)
    module.saxpy[1, 256](256, 1.0, both[256:], both[:256])
    assert np.array_equal(both[:256], 2 * floats(256) + 256)


def test_structs_are_structured_dtypes(module):
    particles = np.zeros(4, module.Particle)
    assert particles.itemsize == 24
    module.move[1, 4](particles, (0.5, 3.0, [0, 100]), module.Mode.Double)
    module.move[1, 4](particles, particles[0].copy(), 0)
    assert particles["x"].tolist() == [118.0] * 4


def test_a_structs_fields_are_checked_as_arguments_are(module):
    particles = np.zeros(1, module.Particle)
    module.move[1, 1](particles, (np.float32(0.5), np.int64(4), np.array([0, 10])), 1)
    assert particles["x"] == 18
    for tag, error in (2.5, TypeError), (2**31, OverflowError):
        with pytest.raises(error, match="argument by of move"):
            module.move[1, 1](particles, (1, 1, [tag]), 1)


def test_names_are_those_of_the_source():
    module = hip2py.load("""
        __constant__ float _turn, shared;
        __global__ void kernel(float2* z) { *z = {-z->y * _turn, z->x * shared}; }
    """)
    assert dir(module) == ["_turn", "float2", "kernel", "shared"]
    module._turn, module.shared = 1, 2
    values = np.array([3 + 4j], np.complex64)
    module.kernel[1, 1](values)
    assert values == -4 + 6j
    with pytest.raises(AttributeError, match="no device variable turn"):
        module.turn = 1


def test_a_kernel_over_16_bit_floats_keeps_its_name():
    module = hip2py.load("__global__ void scale(_Float16* x, _Float16 by, __bf16*) { *x *= by; }")
    values = np.array([1.5], np.float16)
    module.scale[1, 1](values, 3, None)
    assert values == 4.5


def test_vector_types_take_plain_arrays(module):
    out = np.zeros(3, np.float32)
    module.lengths[1, 3](floats(12).reshape(3, 4), out)
    assert out.tolist() == [6, 22, 38]


def test_template_instances_share_the_modules_variables(module):
    out = np.zeros(4)
    module.bias = 0.25
    module["fill<double, 7>"][1, 4](out)
    assert out.tolist() == [7.25] * 4
    assert module.table.tolist() == [5, 6, 7]


def read_only():
    array = floats(8)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((8, 1, np.zeros(8), floats(8)), TypeError, "argument x of saxpy: expected an array of float32"),
        ((8, 1, floats(8)), TypeError, "y is missing"),
        ((8, 1, floats(8), read_only()), ValueError, "argument y of saxpy: the array is read-only"),
        ((8, 1, floats(16)[::2], floats(8)), ValueError, "argument x of saxpy: the array is not contiguous"),
        ((8, 1, [1.0], floats(8)), TypeError, "argument x of saxpy: expected a NumPy array"),
        ((2**31, 1, floats(8), floats(8)), OverflowError, "argument n of saxpy"),
        ((8.5, 1, floats(8), floats(8)), TypeError, "argument n of saxpy"),
        ((8, "1", floats(8), floats(8)), TypeError, "argument a of saxpy"),
    ],
)
def test_a_wrong_argument_is_named(module, arguments, error, words):
    with pytest.raises(error, match=words):
        module.saxpy[1, 256](*arguments)


@pytest.mark.parametrize("configuration", [(0, 1), (1, 1025), (1, (1, 1, 1, 1)), (1.5, 1), (1, 256, 1 << 20)])
def test_an_impossible_launch_is_refused(module, configuration):
    with pytest.raises(ValueError):
        module.saxpy[configuration]


def test_an_overrun_raises_every_time_and_spares_the_neighbours(module):
    for _ in range(2):
        y = np.zeros(300, np.float32)
        with pytest.raises(
            hip2py.KernelFault, match=r"(?s):9:\d+: error: out-of-bounds.*array y \(400 bytes\).*y\[i\] \+="
        ):
            module.saxpy[1, 256](256, 1, floats(256), y[:100])
        assert np.array_equal(y[:100], floats(100)) and not y[100:].any()


def test_races_raise_only_in_a_module_that_checks():
    source = "template <int Step> __global__ void add(int* p) { p[threadIdx.x * Step] += 1; }"
    checked, values = hip2py.load(source, check=True), np.zeros(128, np.int32)
    for _ in range(2):
        checked["add<1>"][1, 128](values)
    assert values.tolist() == [2] * 128
    with pytest.raises(hip2py.KernelFault, match="race: .* of the array p"):
        checked["add<0>"][1, 128](values)
    hip2py.load(source)["add<0>"][1, 128](values)


def test_a_null_pointer_raises(module):
    with pytest.raises(hip2py.KernelFault, match="null pointer"):
        module.saxpy[1, 256](1, 1, None, floats(1))


def test_printf_and_assert(module, capfd):
    with pytest.raises(hip2py.KernelFault, match="threadIdx.x < 2"):
        module.greet[1, 3]()
    assert capfd.readouterr().out == "thread 0\nthread 1\nthread 2\n"


def test_a_file_is_read_again_when_its_header_changes(tmp_path):
    (tmp_path / "k.hip").write_text('#include "k.h"\n__global__ void put(int* p) { *p = VALUE * TIMES; }\n')
    out = np.zeros(1, np.int32)
    for value in (3, 4):
        (tmp_path / "k.h").write_text(f"#define VALUE {value}\n")
        hip2py.load(tmp_path / "k.hip", defines={"TIMES": 10}).put[1, 1](out)
        assert out[0] == value * 10


def test_errors_name_their_line():
    with pytest.raises(hip2py.Hip2pyError, match=r"^source_\w+\.hip:2:\d+: error: .*missing"):
        hip2py.load("__global__ void k() {\n  missing();\n}")
    with pytest.raises(hip2py.Hip2pyError, match="absent.hip"):
        hip2py.load("absent.hip")


def test_errors_can_come_back_from_another_process(module):
    for action in (lambda: hip2py.load("int x = y;\n"), lambda: module.saxpy[1, 1](1, 1, None, None)):
        with pytest.raises((hip2py.Hip2pyError, hip2py.KernelFault)) as caught:
            action()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (type(copy), str(copy), vars(copy)) == (caught.type, str(caught.value), vars(caught.value))


def test_a_report_points_at_its_column_after_accents():
    module = hip2py.load("__global__ void k(int* p) { /* déjà */ p[1] = 0; }")
    with pytest.raises(hip2py.KernelFault) as caught:
        module.k[1, 1](np.zeros(1, np.int32))
    _, text, caret, *_ = str(caught.value).splitlines()
    assert text[caret.index("^") :] == "= 0; }"
