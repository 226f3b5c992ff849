"""Categories with many values, such as postcodes. The tables are made up."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes

ZIP = Path(__file__).parent.parent / "faults" / "zip.csv"


def parts(values, rows, heading="part", spell="K{:05}".format, effects=None):
    rng = np.random.default_rng(0)
    codes, chosen, x = rng.choice(90_000, values, replace=False), np.arange(rows) % values, rng.normal(size=rows)
    effect = rng.normal(size=values) if effects is None else effects(codes)
    cost = effect[chosen] + x + rng.normal(0, 0.1, rows)
    return pl.DataFrame({heading: [spell(code) for code in codes[chosen].tolist()], "x": x, "cost": cost}).sample(
        fraction=1, shuffle=True, seed=0
    )


def learn(table, **options):
    return nnes.learn(table, method="linear", **options)


def r_squared(expert):
    return next(iter(expert.record.held_out.values()))["r2"]


@pytest.fixture(scope="module")
def expert():
    return learn(parts(300, 1200))


def test_a_numeric_postcode_is_a_category_and_the_expert_says_so():
    expert = learn(ZIP)
    assert expert.attributes[0].kind == "category"
    assert r_squared(expert) > 0.98
    assert any(note.startswith("zip_code is taken as a code with 200 values") for note in expert.record.notes)


@pytest.mark.parametrize("values", [100, 101, 1000, 1001])
@pytest.mark.parametrize("heading", ["part", "code"])
def test_there_is_no_cliff(values, heading):
    assert r_squared(learn(parts(values, 5 * values, heading))) > 0.97


def test_an_unseen_code_is_unknown(expert):
    unseen, unknown = expert.ask({"part": "Z-9", "x": 1}), expert.ask({"x": 1})
    assert (unseen.value, unseen.interval, unseen.unknown) == (unknown.value, unknown.interval, ["part"])
    assert "No case has part 'Z-9', so it counts as unknown." in unseen.notes
    assert expert.predict({"part": ["Z-9"], "x": [1]}).values[0] == pytest.approx(unknown.value, abs=0.05)


def test_a_code_is_found_however_it_is_written():
    table = parts(300, 1200, "zip", spell=int)
    expert, short = learn(table), table["zip"].min()
    spellings = [short, float(short), str(short), f"{short:05}", f" {short}.0 "]
    answers = [expert.ask({"zip": each, "x": 0}) for each in spellings]
    assert {(answer.value, *answer.unknown) for answer in answers} == {(answers[0].value,)}


def test_codes_share_strength_through_their_prefixes():
    table = parts(1500, 1500, "postcode", effects=lambda codes: np.sin(codes // 1000 * 7.0) * 2)
    expert, new = learn(table.head(1200)), table.tail(300)
    assert np.std(expert.predict(new).values - new["cost"].to_numpy()) < 0.3
    assert "the codes that start like it" in " ".join(expert.ask(new[:, :2].row(0, named=True)).notes)


def test_a_code_that_neither_repeats_nor_predicts_is_set_aside():
    assert "does not predict" in learn(parts(600, 600, "part_no")).record.ignored["part_no"]


def test_a_code_that_tells_nothing_does_not_flatter_the_figure():
    def gain(seed):
        table = parts(150, 450).with_columns(cost=pl.Series(["a", "b"] * 225).shuffle(seed))
        return learn(table).record.held_out["cost"]["accuracy"] - 0.5

    assert np.mean([gain(seed) for seed in range(1, 9)]) < 0.025


def test_a_subject_is_not_a_code():
    assert "subject" in learn(parts(300, 1200, "patient")).record.ignored["patient"]
    ages = (
        parts(300, 1200, "code").with_columns(age=pl.col("x").first().over("code")).select("code", "age", "x", "cost")
    )
    assert "subject" in learn(ages).record.ignored["code"]


def test_a_code_alone_predicts_a_class():
    table = parts(200, 1200).select(
        "part", grade=pl.when(pl.col("part").hash(0) % 2 == 0).then(pl.lit("a")).otherwise(pl.lit("b"))
    )
    assert np.mean(learn(table).predict(table).values == table["grade"].to_numpy()) > 0.98


def test_an_export_answers_alike_and_lists_no_rare_code(expert, tmp_path):
    kb, table = nnes.KnowledgeBase(), parts(300, 1200)
    kb.save("parts", expert)
    kb.export("parts", path := tmp_path / "parts.yaml")
    text = path.read_text().lower()
    assert not [code for code in table["part"].unique() if code.lower() in text]
    assert np.array_equal(kb.import_file(path, "copy").predict(table).values, expert.predict(table).values)
    with pytest.raises(nnes.Error, match="part"):
        kb.export("parts", tmp_path / "parts.onnx")


def test_teaching_adds_a_code(expert):
    taught = nnes.teach(expert, {"part": ["NEW-1"] * 3, "x": [-1, 0, 1], "cost": [1, 2, 3]}).expert
    assert taught.ask({"part": "new 1", "x": 0}).value == pytest.approx(2, abs=0.3)
