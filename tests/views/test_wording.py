"""What a view says where plain formatting would mislead or repeat itself."""

from dataclasses import replace

import pytest

from nnes.views.blocks import Table
from nnes.views.reasons import rules_view


@pytest.mark.parametrize(("share", "shown"), [(0.0, "0%"), (0.003, "<1%"), (0.25, "25%")])
def test_a_rule_with_a_few_cases_does_not_seem_to_have_none(shipped, share, shown):
    expert = shipped("iris")
    rules = expert.rules(most=3)
    (found,) = rules.lists
    found = replace(found, rules=tuple(replace(rule, share=share) for rule in found.rules))
    (table,) = (block for block in rules_view(expert, replace(rules, lists=(found,))) if isinstance(block, Table))
    assert {row[3][0] for row in table.rows} == {shown}


def test_a_forecast_chart_names_its_target_once(cli, datasets):
    cli(f"learn '{datasets / 'river.csv'}' --method linear")
    assert "flow by date" in cli("forecast river").out.splitlines()
