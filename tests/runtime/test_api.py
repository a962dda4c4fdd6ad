"""HIP's API, tested by HIP programs that check themselves."""

from importlib import import_module
from inspect import signature
from pathlib import Path

import pytest
import support_table
from commands import output_of

from hip2py.runtime import capi
from hip2py.runtime.interface import declarations

PROGRAMS = Path(__file__).with_name("programs")


@pytest.mark.parametrize("name", ["memory", "streams", "devices", "images", "rtc"])
def test_program(name):
    assert output_of("hip2py", "run", "--devices", "2", PROGRAMS / f"{name}.hip") == "passed\n"


def test_every_implementation_fits_its_declaration():
    for name, module in capi.implemented().items():
        signature(getattr(import_module(module), name)).bind(*declarations[name].parameters)
        assert capi.address(name)


def test_cuda_names_are_the_same_functions():
    assert capi.address("cudaMalloc") == capi.address("hipMalloc")
    assert capi.address("cudaThreadSynchronize") == capi.address("hipDeviceSynchronize")
    assert capi.address("hipIpcGetMemHandle") is None


def test_the_support_table_is_current():
    assert support_table.PAGE.read_text() == support_table.page(), "run python tests/support_table.py"
