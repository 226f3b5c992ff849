"""Equal rows are one individual where they are copies, and many where they are a common situation."""

import numpy as np
import pytest

import nnes


@pytest.mark.parametrize("rows", [400, 4000])
@pytest.mark.parametrize("echoes", [0, 3])
def test_a_long_table_of_a_few_flags_keeps_its_true_shares(rows, echoes):
    index = np.arange(rows)
    leak, crack = index % 2 == 0, index < rows * 0.05
    table = {"leak": leak, "crack": crack} | {f"puddle_{number}": leak for number in range(echoes)}
    expert = nnes.learn(table | {"state": np.where(leak | crack, "fault", "fine").tolist()}, effort="quick")
    assert expert.ask({"leak": False}).probabilities["fault"] == pytest.approx(0.05, abs=0.03)
