"""scripts/gpu-check in a bundle of stand-ins, which say what the real programs say on a GPU."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CLEAN = "========= ERROR SUMMARY: 0 errors"
MANYCHAIN = """
case "$*" in
  devices) echo "cuda    NVIDIA H100  ${USABLE:-yes}     GPU 0, sm_90"; exit ;;
  *cuda*) [ -z "$GPU_ERROR" ] || { echo "error: $GPU_ERROR" >&2; exit 2; } ;;
esac
case "$*" in
  *--json) echo '{"converged": true, "chains": 8, "steps": 9, "seconds": {"compile": 0},
                  "variables": {"x": {"ess": 12345}}}' ;;
  *--steps*) echo "Ran on cuda"; exit 3 ;;
esac
"""


class Node:
    def __init__(self, folder):
        self.folder = folder
        shutil.copy(ROOT / "scripts/gpu-check", folder)
        shutil.copytree(ROOT / "bench", folder / "bench")
        (folder / "examples").symlink_to(ROOT / "examples")
        self.stand_in("manychain", MANYCHAIN)
        self.stand_in("tests/test_backend")
        self.stand_in("bench/bench_sampler")
        self.stand_in("nvidia-smi", "echo NVIDIA H100")
        # The peers take minutes, so only our own runs go through the real harness.
        self.stand_in("python", f'[ "$2" != gpu-default ] || exec "{sys.executable}" "$@"')
        self.sanitizer(CLEAN)

    def stand_in(self, name, script=""):
        program = self.folder / "bin" / name
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f'#!/bin/sh\necho "{name} $*" >>"{self.folder}/calls"\n{script}\n')
        program.chmod(0o755)

    def sanitizer(self, report):
        """Like the real one, it passes on the status of a program that did not end with 0."""
        script = f'shift 6; "$@"; status=$?; echo "{report}"; exit $status'
        self.stand_in("compute-sanitizer", script)

    def check(self, status, **variables):
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        done = subprocess.run(
            [self.folder / "gpu-check", self.folder / "logs"],
            env={"PATH": path, "PYTHON": "python", "TMPDIR": self.folder, **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        self.calls = (self.folder / "calls").read_text().splitlines()
        return done.stdout or done.stderr


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


def test_a_sound_node_passes_and_leaves_its_figures_in_the_folder(node):
    output = node.check(0)
    assert output.count("passed in") == 9
    logs = node.folder / "logs"
    assert (logs / "summary.txt").read_text() == output
    assert "==== memcheck fixed step" in (logs / "checks.log").read_text()
    first = json.loads((logs / "default-runs.json").read_text())["tables"][0]["rows"][0]
    assert first["ours"] > 0
    assert first["peer"] > 0
    assert first["name"] in output
    early = node.calls[: node.calls.index("tests/test_backend --gtest_brief=1")]
    assert any("--device cpu" in call for call in early)
    assert all(("--keep 0" in c) == ("initcheck" in c) for c in node.calls if "--tool" in c)


def test_a_failure_shows_both_ends_of_its_log(node):
    node.stand_in("tests/test_backend", "seq -f 'line %g.' 100; exit 1")
    output = node.check(1)
    assert "back-end tests FAILED (status 1)\nline 1.\n" in output
    assert "line 100." in output
    assert "line 50." not in output
    assert "line 50." in (node.folder / "logs/checks.log").read_text()


def test_a_finding_in_a_run_too_short_to_converge_is_a_failure(node):
    node.sanitizer("========= Invalid __global__ read\n========= ERROR SUMMARY: 31 errors")
    output = node.check(1)
    assert "memcheck fixed step FAILED (31 errors)" in output
    assert "Invalid __global__ read" in output


def test_a_sanitizer_that_runs_nothing_does_not_pass(node):
    node.stand_in("compute-sanitizer", f"echo {CLEAN}")
    assert "memcheck fixed step FAILED" in node.check(1)


def test_a_sanitizer_that_refuses_the_gpu_is_no_finding(node):
    refusal = "========= Error: Device not supported.\n========= ERROR SUMMARY: 2 errors"
    node.stand_in("compute-sanitizer", f"echo '{refusal}'; exit 1")
    assert node.check(0).count("skipped: compute-sanitizer refuses this GPU") == 4


def test_without_nvrtc_the_back_end_is_still_tested(node):
    output = node.check(1, GPU_ERROR="a model file needs NVRTC")
    assert "error: a model file needs NVRTC" in output
    assert "skipped: no model file runs" in output
    assert "tests/test_backend --gtest_brief=1" in node.calls


def test_without_a_gpu_nothing_is_checked(node):
    assert "nothing was checked" in node.check(1, USABLE="no")
    assert node.calls == ["manychain devices"]
