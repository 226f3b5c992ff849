"""In a long table, a common label is a summary's only if the numbers bear that out."""

import numpy as np
import pytest

from nnes.tables.read import read_batches, read_table


@pytest.mark.parametrize("read", [read_table, lambda path: next(read_batches(path))])
@pytest.mark.parametrize(("sums_up", "rows"), [(True, 12_000), (False, 12_120)])
def test_a_common_label_is_left_out_only_where_it_sums_up(tmp_path, read, sums_up, rows):
    rng, lines = np.random.default_rng(0), ["kind,cost,hours"]
    for numbers in rng.integers(10, 99, (120, 100, 2)):
        last = numbers.sum(axis=0) if sums_up else rng.integers(10, 99, 2)
        lines += [*(f"part,{cost},{hours}" for cost, hours in numbers), f"Total,{last[0]},{last[1]}"]
    (tmp_path / "long.csv").write_text("\n".join(lines))
    assert read(tmp_path / "long.csv").rows == rows
