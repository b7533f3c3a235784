"""What Python, C, Fortran and the manual declare agrees with what the library reports."""

import inspect
import json
import re
import warnings
from pathlib import Path
from types import UnionType
from typing import get_args, get_origin, get_type_hints

import manychain
import pytest
from manychain._records import Device, Record

ROOT = Path(__file__).resolve().parents[2]
C = re.sub(r"/\*.*?\*/", "", (ROOT / "include/manychain/manychain.h").read_text(), flags=re.S)
FORTRAN = (ROOT / "fortran/manychain.f90").read_text()
FORTRAN_C = (ROOT / "fortran/manychain_c.f90").read_text()
MANUAL = (ROOT / "docs/options.md").read_text()

C_TYPES_IN_FORTRAN = {
    "const char*": "type(c_ptr)",
    "const double*": "type(c_ptr)",
    "double": "real(c_double)",
    "int": "integer(c_int)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
}


def c_struct(name):
    """The name and type of each member."""
    body = re.search(rf"struct {name} {{(.*?)}}", C, re.S)[1]
    lines = re.findall(r"((?:const )?\w+\*?) ([\w, ]+);", body)
    return [(member, kind) for kind, members in lines for member in members.split(", ")]


def fortran_type(module, name):
    body = re.search(rf":: {name}\n(.*?)end type", module, re.S)[1]
    lines = re.findall(r"(\S.*) :: (.*)", re.sub(r"\(:\)| *!.*", "", body))
    return [(member, kind) for kind, members in lines for member in members.split(", ")]


def declared_keys(hint, value):
    """Checks a JSON value against an annotation, and yields the keys of the records in it."""
    origin = get_origin(hint)
    if origin is UnionType:
        yield from () if value is None else declared_keys(get_args(hint)[0], value)
    elif origin in (list, dict):
        assert type(value) is origin
        for item in value.values() if origin is dict else value:
            yield from declared_keys(get_args(hint)[-1], item)
    elif issubclass(hint, Record):
        hints = get_type_hints(hint)
        hints = {key: kind for key, kind in hints.items() if kind is not manychain.Draws}
        assert hints.keys() == value.keys(), hint
        for key, item in value.items():
            yield key
            yield from declared_keys(hints[key], item)
    else:
        assert type(value) is hint or (value is None and hint is float)


def test_python_and_the_manual_declare_every_key(examples):
    def normal(points):
        return -0.5 * (points**2).sum(axis=1)

    brief = {"ndim": 1, "chains": 32, "warmup": 200}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", manychain.ConvergenceWarning)
        tempered = manychain.sample(normal, temperatures=2, steps=50, **brief)
        grouped = manychain.sample(examples / "clinics.cpp", examples / "clinics.csv", by="clinic")
    results = [
        tempered,
        grouped,
        manychain.calibrate(normal, step_sizes=(1, 4, 2), seeds=2, steps=50, **brief),
        manychain.study(normal, at=[20], seeds=2, **brief),
        manychain.optimize(normal, ndim=1, chains=32),
        manychain.diagnose(tempered),
    ]
    keys = {key for x in results for key in declared_keys(type(x), json.loads(x.to_json()))}
    keys.update(declared_keys(Device, json.loads(manychain._core.devices())["devices"][0]))
    assert {"round_trips", "rmse", "at_edge", "reason_kinds", "ess_bulk"} <= keys
    assert keys <= set(re.findall(r"\w+", MANUAL.split("## JSON keys")[1]))


@pytest.mark.parametrize("job", [manychain.calibrate, manychain.study])
def test_python_has_the_default_seeds_of_the_library(command, job):
    seeds = inspect.signature(job).parameters["seeds"].default
    assert re.search(rf"--seeds .*\[{seeds}\]", command(job.__name__, "--help"))


def test_a_variable_in_c_has_the_first_numbers_of_its_list(fitted):
    """The library fills it by position."""
    name, *numbers = c_struct("manychain_variable")
    assert name == ("name", "const char*") and len(numbers) > 10
    keys = list(vars(fitted.variables["mu"]))
    assert numbers == [(key, "double") for key in keys[: len(numbers)]]


def test_a_posterior_in_c_has_keys_of_the_json(fitted):
    members = dict(c_struct("manychain_posterior"))
    assert members.keys() - json.loads(fitted.to_json()).keys() == {"label"}


@pytest.mark.parametrize("name", ["posterior", "variable", "draws"])
def test_fortran_lays_out_the_structs_as_c_does(name):
    expected = [(key, C_TYPES_IN_FORTRAN[kind]) for key, kind in c_struct(f"manychain_{name}")]
    assert fortran_type(FORTRAN_C, f"c_{name}") == expected


def test_fortran_has_the_members_and_functions_of_c():
    for name, more in (("manychain_variable", set()), ("manychain_posterior", {"reason_kinds"})):
        assert dict(fortran_type(FORTRAN, name)).keys() == dict(c_struct(name)).keys() | more
    functions = set(re.findall(r"^(?!typedef)\w[\w *]* (manychain_\w+)\(", C, re.M))
    bound = set(re.findall(r"name='(manychain_\w+)'", FORTRAN_C))
    assert functions ^ bound == {"manychain_diagnose_files", "manychain_options_set_mpi"}


def test_every_language_numbers_the_kinds_of_reasons_alike():
    header = (ROOT / "include/manychain/results.hpp").read_text()
    kinds = re.findall(r"\w+", re.search(r"enum class ReasonKind {(.*?)}", header, re.S)[1])
    names = re.findall(r'"(.*?)"', re.search(r"reason_kind_names = {(.*?)}", header, re.S)[1])
    assert names == [kind.replace("_", " ") for kind in kinds] and "out of time" in names
    assert all(f"`{name}`" in MANUAL for name in names)
    for source in (C, FORTRAN):
        constants = re.findall(r"MANYCHAIN_REASON_(\w+) = (\d+)", source)
        assert constants == [(kind.upper(), str(i)) for i, kind in enumerate(kinds)]
