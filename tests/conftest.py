"""Every test shares one cache of compiled models, in the build folder."""

import os
from pathlib import Path

import pytest

os.environ["XDG_CACHE_HOME"] = str(Path(__file__).resolve().parents[1] / "build" / "cache")


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=2, help="seeds for each problem of a campaign")


@pytest.fixture
def seeds(request):
    """A few in `make test`, and many in a campaign such as `make modes`."""
    return range(request.config.getoption("--seeds"))
