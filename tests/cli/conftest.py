"""Fixtures for black-box tests of build/manychain, or of $MANYCHAIN if that is set."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("MANYCHAIN", ROOT / "build" / "manychain")).resolve()
SHARED = ROOT.parent / "shared"


def absent(folder):
    return pytest.mark.skip(reason=f"the reference data in {folder} are absent")


def sd_error(kurtosis, mcse, reference_mcse=0):
    """The standard error of an sd, against a reference from independent draws. Our squares may have
    half the ESS of the values, since chains linger in the tails."""
    return math.sqrt((kurtosis - 1) / 4 * (2 * mcse**2 + reference_mcse**2))


class Manychain:
    """Runs the program in an empty folder."""

    program = PROGRAM
    examples = ROOT / "examples"

    def __init__(self, folder):
        self.folder = folder
        self.env = dict(os.environ)

    def __call__(self, *arguments, status=0, launcher=(), timeout=120, **options):
        """Checks the exit status, which may be one value, a tuple of them, or None for any."""
        with self.start(*arguments, launcher=launcher, **options) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
        if status is not None:
            allowed = status if isinstance(status, tuple) else (status,)
            assert process.returncode in allowed, f"{process.args}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def start(self, *arguments, launcher=(), env=None, **options):
        return subprocess.Popen(
            [str(word) for word in (*launcher, self.program, *arguments)],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        )

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path


@pytest.fixture
def manychain(tmp_path):
    return Manychain(tmp_path)


@pytest.fixture
def shared():
    """The folder of reference data beside the repository."""
    if not SHARED.is_dir():
        pytest.skip(f"the reference data in {SHARED} are absent")
    return SHARED


@pytest.fixture
def mpirun(manychain):
    """`mpirun(n)` is a `launcher` for n ranks on this machine."""
    if not shutil.which("mpirun") or not list(PROGRAM.parent.glob("libmanychain_launch_mpi.so")):
        pytest.skip("MPI is absent")
    manychain.env.update(
        OMPI_ALLOW_RUN_AS_ROOT="1",
        OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
        OMPI_MCA_rmaps_base_oversubscribe="1",
        OMPI_MCA_mpi_yield_when_idle="1",
        # Shared memory only, and no pause between the signals that end a failed job.
        OMPI_MCA_pml="ob1",
        OMPI_MCA_btl="self,vader",
        OMPI_MCA_odls_base_sigkill_timeout="0",
    )
    return lambda ranks: ("mpirun", "-n", ranks)
