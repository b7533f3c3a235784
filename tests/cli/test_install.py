"""The installed package serves C, C++, CUDA and Fortran projects after it has been moved."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

BUILD = PROGRAM.parent
WARNINGS = "-Wall -Wextra -Werror"
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")

pytestmark = pytest.mark.skipif(not (BUILD / "CPackConfig.cmake").exists(), reason="no build")
needs_fortran = pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is absent")

FUNCTOR = """
#include <cstdio>
#include <manychain/manychain.hpp>
struct Angle {
  static constexpr int dimension = 1;
  template <class Real>
  MANYCHAIN_HD Real log_density(const Real* x) const { return cos(x[0]) - square(x[0] - 2); }
};
int main() {
  try {
    manychain::sample(Angle{}, {.chains = -1});
  } catch (const manychain::InputError&) {
    std::puts(manychain::sample(Angle{}).converged ? "converged" : "not converged");
  }
}
"""


def run(*words, status=0, env=None, **options):
    done = subprocess.run(
        [str(word) for word in words],
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        **options,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


@pytest.fixture
def libraries(prefix):
    return next(prefix.glob("**/libmanychain.so")).parent


def build(project, prefix, folder, *settings):
    folder /= "build"
    run("cmake", "-S", project, "-B", folder, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    assert "warning" not in run("cmake", "--build", folder, "-j1").lower()
    return folder


def example(prefix, name):
    return prefix / "share/manychain/examples" / name


def pkg_config(libraries, name):
    search = {"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", name, env=search))
    return [*flags, f"-Wl,-rpath,{libraries}"]


def check_decay(output):
    """The posterior is a gamma with shape 10 and rate 5."""
    mean, error = map(float, re.fullmatch(r"rate = (\S+) \+- (\S+)\nconverged\n", output).groups())
    assert abs(mean - 2) < 5 * error


def test_no_installed_file_names_the_source_or_the_first_place(prefix):
    for file in prefix.rglob("*"):
        if file.is_file():
            for path in (ROOT / "include", BUILD, prefix.with_name("installed")):
                assert bytes(path) not in file.read_bytes(), file


def test_the_library_exports_only_its_interface(prefix, libraries):
    listing = run("nm", "-DC", "--defined-only", *libraries.glob("libmanychain*.so.*"))
    names = re.findall(r"^\w+ [^A] (?:(?:typeinfo|typeinfo name|vtable) for )?(.*)", listing, re.M)
    assert [name for name in names if not name.startswith(("manychain_", "manychain::"))] == []
    internal = {name.split("(")[0] for name in names if re.match(r"manychain::[a-z]+::", name)}
    assert internal == {
        "manychain::detail::make_functor_target",
        "manychain::capi::status_of_exception",
    }
    header = (prefix / "include/manychain/manychain.h").read_text()
    declared = set(re.findall(r"^(?!typedef)\w[\w *]* (manychain_\w+)\(", header, re.M))
    missing = declared - {name.split("@")[0] for name in names}
    assert all("mpi" in name for name in missing) and len(declared) > 30

    dynamic = run("readelf", "-d", libraries / "libmanychain.so")
    assert re.search(r"soname: \[libmanychain\.so\.\d", dynamic)
    assert not re.search(r"NEEDED.*(mpi|cuda|nvrtc|netcdf)", dynamic)


def test_the_program_needs_only_its_package(manychain, prefix, mpirun):
    manychain.program = prefix / "bin/manychain"
    manychain.env["XDG_CACHE_HOME"] = str(manychain.folder / "cache")
    manychain("example", "normal")
    model = ("sample", "normal.cpp", "--set", "dim=1", "--threads", 1)
    alone, together = manychain.json(*model), manychain.json(*model, launcher=mpirun(2))
    assert "2 ranks" in together["device_name"]
    assert together["variables"] == alone["variables"]


def test_the_c_example_builds_with_cmake_and_with_pkg_config(prefix, libraries, tmp_path):
    check_decay(run(build(example(prefix, "c"), prefix, tmp_path) / "decay"))
    strict = ["-std=c99", "-pedantic", *WARNINGS.split()]
    flags = pkg_config(libraries, "manychain")
    run("cc", *strict, example(prefix, "c/decay.c"), *flags, "-lm", "-o", tmp_path / "decay")
    check_decay(run(tmp_path / "decay"))


@needs_fortran
def test_the_fortran_example_runs_on_ranks(manychain, prefix, mpirun, tmp_path):
    manychain.program = build(example(prefix, "fortran"), prefix, tmp_path) / "decay"
    output = manychain(launcher=mpirun(2)).stdout
    check_decay(output)
    assert manychain(launcher=mpirun(1)).stdout == output


@needs_fortran
def test_every_fortran_call_and_the_communicators_of_c(manychain, prefix, mpirun, tmp_path):
    strict = "-DCMAKE_Fortran_FLAGS=-std=f2008 -fcheck=all -ffpe-trap=invalid,zero,overflow"
    folder = build(ROOT / "tests/capi/consumer", prefix, tmp_path, strict)
    assert "libmpi" not in run("ldd", folder / "every_call")
    manychain.program = folder / "every_call"
    manychain()
    manychain.program = folder / "halves"
    manychain(launcher=mpirun(4))


def test_a_functor_that_calls_sleef_builds_with_cmake(prefix, tmp_path):
    (tmp_path / "angle.cpp").write_text(FUNCTOR)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(angle LANGUAGES CXX)
        find_package(manychain REQUIRED)
        add_executable(angle angle.cpp)
        target_link_libraries(angle PRIVATE manychain::manychain)""")
    folder = build(tmp_path, prefix, tmp_path, f"-DCMAKE_CXX_FLAGS=-Og {WARNINGS}")
    assert run(folder / "angle") == "converged\n"


@pytest.mark.parametrize("flag", ["-ffast-math", "-ffinite-math-only", "-Ofast"])
def test_fast_math_is_refused(libraries, flag):
    command = ("c++", flag, *pkg_config(libraries, "manychain-cxx"), "-M", "-xc++", "-")
    assert "add -fno-fast-math" in run(*command, input=FUNCTOR, status=1)


@pytest.mark.skipif(not NVCC, reason="nvcc is absent")
def test_the_cuda_example_builds_without_warnings(manychain, prefix, tmp_path):
    settings = (f"-DCMAKE_CUDA_COMPILER={NVCC}", "-DCMAKE_CUDA_FLAGS=-Xcompiler=-Wall,-Wextra")
    program = build(example(prefix, "cuda"), prefix, tmp_path, *settings) / "line"
    if any(d["kind"] == "cuda" and d["usable"] for d in manychain.json("devices")["devices"]):
        assert "\nconverged\n" in run(program)


def test_the_slurm_script_queues_itself_until_the_run_ends(manychain, prefix):
    """srun and scontrol are stand-ins: one runs the program, and one prints its arguments."""
    manychain.write("srun", '#!/bin/sh\nshift\nexec "$@"\n').chmod(0o755)
    manychain.write("scontrol", '#!/bin/sh\necho "$@"\n').chmod(0o755)
    path = os.pathsep.join([str(manychain.folder), str(prefix / "bin"), os.environ["PATH"]])
    manychain.env.update(PATH=path, SLURM_JOB_ID="12")
    manychain.program = example(prefix, "slurm/sample.sbatch")
    model = (example(prefix, "normal.cpp"), "--data", example(prefix, "normal.json"))
    assert manychain(*model, "--max-time", 1e-9, launcher=["bash"]).stdout == "requeue 12\n"
    assert "resumed from 'manychain-12.ckpt'" in manychain(*model, launcher=["bash"]).stderr


def test_add_subdirectory_leaks_nothing(tmp_path):
    (tmp_path / "angle.cpp").write_text(FUNCTOR)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(angle VERSION 1 LANGUAGES CXX)
        set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
        enable_testing()
        include(FetchContent)
        FetchContent_Declare(manychain SOURCE_DIR "{ROOT}")
        FetchContent_MakeAvailable(manychain)
        add_executable(angle angle.cpp)
        target_link_libraries(angle PRIVATE manychain::manychain)""")
    folder = tmp_path / "build"
    run("cmake", "-S", tmp_path, "-B", folder, "-GNinja", "-DMANYCHAIN_CUDA=OFF")
    (entry,) = json.loads((folder / "compile_commands.json").read_text())
    flags = [word for word in shlex.split(entry["command"]) if word.startswith("-")]
    assert flags == [f"-I{ROOT}/include", "-std=gnu++20", "-o", "-c"]
    cache = (folder / "CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert not re.search("CMAKE_INSTALL_LIBDIR|\nCPACK_|GTest|CLI11", cache)
    assert "Total Tests: 0" in run("ctest", "-N", cwd=folder)
    run("cmake", "--install", folder, "--prefix", tmp_path / "installed")
    assert not (tmp_path / "installed").exists()


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is absent")
def test_cpack_makes_a_tarball_and_a_deb(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as tarball:
        names = {Path(name).name for name in tarball.getnames()}
    assert {"libmanychain.so", "manychain.h", "manychainConfig.cmake", "manychain.pc"} <= names
    package = next(tmp_path.glob("*.deb"))
    assert "./usr/bin/manychain\n" in run("dpkg-deb", "--contents", package)
    needs = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("g++", "libsleef", "libgomp")), needs
