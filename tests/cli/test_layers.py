"""The build refuses an include against the layers of cmake/Layers.cmake."""

import json
import shlex
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT

COMMANDS = PROGRAM.parent / "compile_commands.json"


def run(*words, **options):
    return subprocess.run([str(x) for x in words], capture_output=True, text=True, **options)


def preprocess(layer, header):
    """With the command that builds the layer, as if from a file in its folder."""
    (unit,) = (
        unit
        for unit in json.loads(COMMANDS.read_text())
        if f"/manychain_{layer}.dir/Unity/" in unit["file"]
    )
    words = shlex.split(unit["command"])
    words = words[: words.index("-o")]
    return run(*words, "-M", "-xc++", "-", input=f'#include "{header}"\n', cwd=ROOT / "src" / layer)


@pytest.mark.skipif(not COMMANDS.exists(), reason="no build")
@pytest.mark.parametrize(
    ("layer", "below", "not_below"),
    [
        ("io", "support/digest.hpp", "options/options.hpp"),
        ("schedule", "options/options.hpp", "run/session.hpp"),
        ("text", "json/spell_out.hpp", "cli/arguments.hpp"),
        ("cli", "text/tables.hpp", "run/session.hpp"),
        ("model", "backend/backend.hpp", "tuning/ladder.hpp"),
    ],
)
def test_a_layer_sees_only_those_below_it(layer, below, not_below):
    allowed, refused = preprocess(layer, below), preprocess(layer, not_below)
    assert allowed.returncode == 0, allowed.stderr
    assert (ROOT / "src" / not_below).is_file()
    assert refused.returncode != 0 and not_below in refused.stderr


def test_the_build_refuses_a_path_around_the_layers(tmp_path):
    for folder in ("cmake", "kernels", "src"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(layers LANGUAGES CXX)
        add_library(manychain_settings INTERFACE)
        include(cmake/Layers.cmake)
        add_library(probe OBJECT src/io/probe.cpp)
        target_link_libraries(probe PRIVATE manychain_layer_io)""")
    (tmp_path / "src/run/upper.hpp").touch()
    (tmp_path / "src/support/lower.hpp").touch()

    def build(header):
        (tmp_path / "src/io/probe.cpp").write_text(f'#include "{header}"\n')
        assert run("cmake", "-B", "build", "-GNinja", cwd=tmp_path).returncode == 0
        return run("cmake", "--build", "build", cwd=tmp_path)

    assert build("support/lower.hpp").returncode == 0
    for header in ("../run/upper.hpp", "support/../run/upper.hpp", tmp_path / "src/run/upper.hpp"):
        refused = build(header)
        assert refused.returncode != 0 and "goes around the layers" in refused.stdout
