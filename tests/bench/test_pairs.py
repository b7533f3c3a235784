import math
from types import SimpleNamespace

from harness.pairs import Comparison, remark
from harness.session import Session
from harness.table import Table


def test_a_loss_is_marked_only_beyond_its_noise_or_its_cap():
    released = [100, 100, 100]
    assert remark([89, 90, 91], released, False, False) == "noise 2.8%, SLOWER"
    assert "SLOWER" not in remark([89, 90, 91], released, True, False)
    assert "SLOWER" not in remark([70, 90, 110], released, False, False)
    assert [remark([count], [100], True, True) for count in (102, 104)] == ["", "HIGHER"]


def test_builds_take_turns_and_one_run_serves_several_tables(tmp_path):
    order = []

    def prepare(build, _):
        def measure():
            order.append(build)
            return {"rate": 10 * build, "time": 1 / build}

        return measure

    both = Comparison(Session(tmp_path, [], 1, 1, math.inf), current=2, released=1, repeats=3)
    tables = {"rate": Table("rates"), "time": Table("times", less_is_better=True)}
    filled = both.fill(tables, [SimpleNamespace(name="row")], prepare)
    assert order == [2, 1, 1, 2, 2, 1]
    assert [table.ratio(table.rows[0]) for table in filled] == [2, 2]
