"""NVRTC needs no GPU, and its assembler says whether a chain's state fits in registers."""

import os
import shlex
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).resolve().parents[2] / "examples").glob("*.cpp"))
KERNEL_OPTIONS = ("--data", "--set", "--move", "--temperatures", "--step-size", "--precision")


@pytest.fixture
def compile_for(manychain):
    def run(architecture, example, *options):
        # The options come from the first command in the example's heading.
        heading = next(line for line in example.read_text().split("\n") if "// manychain " in line)
        words = shlex.split(heading)
        for name, value in zip(words, words[1:], strict=False):
            if name in KERNEL_OPTIONS:
                options = (name, example.with_name(value) if name == "--data" else value, *options)
        return manychain.json("compile", example, "--arch", architecture, *options)

    probe = manychain(
        "compile", manychain.examples / "normal.cpp", "--set", "dim=1", "--arch", "x", status=2
    )
    if "is not a GPU architecture" not in probe.stderr:
        assert "CUDA" in probe.stderr
        pytest.skip(probe.stderr)
    return run


@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_compiles_without_spills(compile_for, example, architecture):
    kernel = compile_for(architecture, example)
    assert Path(kernel["file"]).read_bytes().startswith(b"\x7fELF")
    assert kernel["registers"] > 0
    assert kernel["spill_bytes"] == 0 or kernel["parameters"] > 16


@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
@pytest.mark.parametrize("move", [(), ("--step-size", 1)], ids=["tuned", "fixed"])
def test_sixteen_parameters_stay_in_registers(manychain, compile_for, move, architecture):
    kernel = compile_for(architecture, manychain.examples / "normal.cpp", "--set", "dim=16", *move)
    assert (kernel["parameters"], kernel["spill_bytes"], kernel["stack_bytes"]) == (16, 0, 0)


def test_the_report_shows_a_state_that_does_not_fit(manychain, compile_for):
    options = ("--set", "dim=200", "--step-size", 1)
    assert compile_for("sm_90", manychain.examples / "normal.cpp", *options)["stack_bytes"] >= 1600


def test_a_card_newer_than_nvrtc_gets_the_nearest_code(manychain, compile_for):
    normal = (manychain.examples / "normal.cpp", "--set", "dim=1", "--step-size", 1)
    cubin, ptx = compile_for("sm_99", *normal), compile_for("sm_990", *normal)
    assert Path(cubin["file"]).read_bytes().startswith(b"\x7fELF")
    assert "built for sm_90" in cubin["notes"][0]
    assert "\n.target sm_" in Path(ptx["file"]).read_text()
    assert "built for compute_" in ptx["notes"][0]
    old = manychain("compile", *normal, "--arch", "sm_20", status=2)
    assert "does not know the architecture 'sm_20'; use one of sm_" in old.stderr


def libraries_loaded(manychain, **variables):
    """By the compilation of a small kernel, as the dynamic linker reports them."""
    normal = (manychain.examples / "normal.cpp", "--set", "dim=1", "--step-size", 1)
    run = manychain("compile", *normal, "--arch", "sm_990", env={"LD_DEBUG": "libs", **variables})
    lines = run.stderr.split("\n")
    return [Path(line.split("calling init: ")[1]) for line in lines if "calling init: " in line]


def test_a_toolkit_in_three_places_compiles_and_a_warm_cache_spares_it(manychain, compile_for):
    manychain.env["XDG_CACHE_HOME"] = str(manychain.folder / "cache")
    nvrtc = next(path for path in libraries_loaded(manychain) if "libnvrtc.so" in path.name)
    headers = [
        nvrtc.parents[1] / "include",
        nvrtc.parents[1] / "include/cccl",
        Path("/usr/include"),
    ]
    parts = {f"a/nvidia/cuda_nvrtc/lib/{nvrtc.name}": nvrtc}
    for root, name in [("b/include", "curand_philox4x32_x.h"), ("c/include/cccl", "nv")]:
        parts[f"{root}/{name}"] = next(at / name for at in headers if (at / name).exists())
    for link, file in parts.items():
        (manychain.folder / link).parent.mkdir(parents=True)
        (manychain.folder / link).symlink_to(file)
    roots = os.pathsep.join(str(manychain.folder / root) for root in "abc")
    assert manychain.folder / next(iter(parts)) in libraries_loaded(manychain, CUDA_HOME=roots)
    assert not any("nvrtc" in path.name for path in libraries_loaded(manychain, CUDA_HOME=roots))
