"""The folder that `make bundle` gives works after it is moved."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_a_moved_bundle_samples_with_its_own_libraries(manychain, tmp_path):
    # The script itself fails if the bundle is over its limit on size.
    subprocess.run([ROOT / "scripts/bundle", tmp_path / "made"], check=True)
    bundle = (tmp_path / "made").rename(tmp_path / "moved here")
    manychain.program = bundle / "bin/manychain"
    manychain.env.pop("LD_LIBRARY_PATH", None)
    for program in ("manychain", "tests/test_backend", "bench/bench_sampler"):
        listing = subprocess.check_output(
            ["ldd", bundle / "bin" / program], env=manychain.env, text=True
        )
        assert "not found" not in listing
        assert f"=> {bundle}/" in next(line for line in listing.split("\n") if "libsleef" in line)
    result = manychain.json("sample", bundle / "examples/normal.cpp", "--set", "dim=1")
    assert result["converged"]
