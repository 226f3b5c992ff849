"""A forecaster through the commands, the store and exports."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from series import learn, shops, weekly

import nnes


@pytest.fixture(scope="module")
def learned():
    return learn(weekly()[:200], horizon=3)


@pytest.fixture
def sales(learned):
    weekly().write_csv("all.csv")
    weekly()[200:].write_csv("new.csv")
    return nnes.KnowledgeBase().save("sales", learned)


def test_learn_and_forecast_several_series(cli):
    shops().rename({"rain": "rain, mm"}).write_csv("shops.csv")
    data = cli("learn shops.csv --horizon 2 --group shop --known offer --known 'rain, mm' --method linear --json").json
    assert data["validation"] == {"by": "time", "column": "day"}
    assert (data["series"]["known"], data["series"]["season"]) == (["offer", "rain, mm"], 7)
    shown = cli("forecast shops").out
    assert "kiosk" in shown and "2024-05-01" in shown and "sales, shop = store" in shown
    assert "same as last season" in cli("show shops").out


def test_forecast_gives_json_tables_and_pictures(cli, sales, learned):
    rows = cli("forecast sales --json").json["forecasts"]
    assert [row["time"] for row in rows] == weekly()["day"][200:203].to_list()
    assert [row["value"] for row in rows] == learned.forecast().values.tolist()
    assert [row["interval"] for row in rows] == learned.forecast().intervals.tolist()
    assert cli("forecast sales new.csv -o next.csv").code == cli("forecast sales -o next.svg").code == 0
    written = pl.read_csv("next.csv")
    assert (written.columns[:3], written["day"][0]) == (["day", "ahead", "sales_predicted"], "2024-07-29")
    assert "2024-07-21" in Path("next.svg").read_text()
    assert "exists" in cli("forecast sales -o next.csv").err


def test_predict_evaluate_and_ask_agree(cli, sales):
    predicted = cli("predict sales new.csv --json").json
    errors = [abs(row["sales_predicted"] - float(row["sales"])) for row in predicted]
    score = cli("evaluate sales new.csv --json").json["score"]
    assert (score["cases"], score["mae"]) == (10, pytest.approx(np.mean(errors), 1e-4))
    assert score["same_as_last"]["mae"] > score["mae"]
    asked = cli(f"ask sales day={predicted[2]['day']} --json").json
    assert asked["value"] == pytest.approx(predicted[2]["sales_predicted"])
    assert "flatters" in cli("evaluate sales all.csv").err


def test_a_series_alone_is_evaluated_on_later_blocks(cli, sales):
    data = cli("evaluate all.csv --method linear --folds 3 --json").json
    assert len(data["folds"]) == 3 and data["score"]["mae"] < data["score"]["same_as_last_season"]["mae"]
    assert "is a series" in cli("compare all.csv").err


def test_teaching_readings_is_learning_the_whole_record(cli, sales):
    taught = cli("teach sales new.csv --json").json
    assert (taught["added"], taught["changed"], taught["unchanged"]) == (10, 0, 0)
    whole = learn(weekly(), horizon=3).forecast()
    np.testing.assert_allclose(nnes.KnowledgeBase().load("sales").forecast().intervals, whole.intervals)
    assert cli("teach sales all.csv --json").json["version"] == 2
    assert cli("teach sales day=2024-07-28 sales=60 --json").json["changed"] == 1
    assert cli("diff sales@1 --json").json["cases"] == {"added": 10, "removed": 0}
    for line, message in {
        "sales=60": "lacks day",
        "day=2024-08-01 sales=lots": "'lots' is not a usable number",
        "day=never sales=1": "'never' is not a time",
        "sales_latest=3 sales=4": "is taught readings",
    }.items():
        assert message in cli(f"teach sales {line}").err


def test_teaching_may_bring_a_new_series_and_a_new_label():
    expert = learn(shops(), horizon=1, group="shop")
    new = shops().filter(shop="store").with_columns(shop=pl.lit("mall"), offer=pl.col("offer").replace("yes", "big"))
    taught = nnes.teach(expert, new)
    assert (taught.added, taught.expert.forecast().groups.tolist()) == (120, ["kiosk", "mall", "store"])
    assert taught.after.right > 90


def test_an_export_holds_no_history_unless_it_has_the_cases(cli, sales):
    assert cli("export sales -o bare.yaml").code == cli("export sales -o full.yaml --with-cases").code == 0
    assert cli("import bare.yaml --name bare").code == cli("import full.yaml --name full").code == 0
    text = Path("bare.yaml").read_text()
    assert "2024-" not in text and f"{weekly()['sales'][199]}," not in text
    assert "holds no history" in cli("forecast bare").err
    for one, other in [("bare all.csv", "sales all.csv"), ("full", "sales")]:
        assert cli(f"forecast {one} --json").json["forecasts"] == cli(f"forecast {other} --json").json["forecasts"]
    Path("bare.yaml").write_text(text.replace("kind: ahead", "kind: month"))
    assert "cannot be imported" in cli("import bare.yaml").err


@pytest.mark.parametrize("horizon", [1, 3])
def test_onnx_answers_from_the_lags(horizon):
    runtime = pytest.importorskip("onnxruntime")
    from nnes.exchange.onnx import to_onnx

    table = weekly(600).with_columns(rain=np.random.default_rng(0).exponential(3, 600))
    table = table.select(
        "day", "rain", sales=pl.col("sales") + 9 * abs(pl.col("rain").shift(horizon, fill_value=0) - 3)
    )
    expert = nnes.learn(table, horizon=horizon, effort="quick")
    assert expert.series.network_gain
    session = runtime.InferenceSession(to_onnx(expert).SerializeToString())
    for answers in (expert.predict(table[-50:]), expert.forecast()):
        found = session.run(None, {each.name: each.to_numpy() for each in answers.lagged.frame})
        np.testing.assert_allclose(found, [answers.values, *answers.intervals.T], 1e-4)


def test_a_starter_recipe_learns_the_same_forecaster(cli, sales):
    first = cli("learn all.csv --method linear --write-recipe all.yaml --json").json
    again = cli("learn all.yaml --json").json
    assert (again["series"], again["held_out"]) == (first["series"], first["held_out"])
