"""What an export holds and what stays behind, and who can read the files made from cases. All the data is made up."""

import io
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
import pumps
import pytest

import nnes
from nnes.exchange.contents import contents
from nnes.exchange.export import read_expert, write_expert
from nnes.exchange.onnx import to_onnx
from nnes.model.background.fitting import fit_background
from nnes.model.inputs import Encoding, Flag
from nnes.model.network import Network, Shape
from nnes.model.wording import Wording

FAULTS = Path(__file__).parent.parent / "faults"
QUICK = {"effort": "quick", "steps": 20}


def reading(expert, name):
    """The expert with random weights on the labels of one attribute, or of none, and on nothing else."""
    index = name and expert.index(name)
    flags = tuple(Flag(index, code) for code in range(len(expert.attributes[index].labels))) if name else ()
    encoding, rng = Encoding(expert.attributes, (), flags), np.random.default_rng(0)
    shape = Shape(encoding.size, (), expert.network.shape.outputs)
    network = Network(shape, rng.normal(0, 1, (1, shape.size)).astype(np.float32))
    solved = expert.solved
    background = fit_background(encoding, solved.facts, solved.truth[0].astype(int), np.arange(len(solved)), rng)
    return replace(expert, encoding=encoding, network=network, background=background)


@pytest.fixture(scope="module")
def visits():
    frame = pl.read_csv(FAULTS / "clinic.csv")
    wards = np.resize(["north", "south", "east"], frame.height).tolist()
    return frame.with_columns(ward=pl.Series(["isolation", *wards[1:]]))


@pytest.fixture(scope="module")
def clinic(visits):
    """With the patient among its attributes, as a stored expert may have."""
    expert = nnes.learn(visits, target="diagnosis", types={"patient": "category"}, **QUICK)
    return replace(expert, wording={"patient": Wording("Is it P-3373?", meanings={"P-3373": "the mayor"})})


@pytest.mark.parametrize("suffix", ["yaml", "onnx"])
def test_no_patient_is_in_an_export(cli, suffix):
    assert cli(f"learn {FAULTS / 'clinic.csv'} --effort quick").code == 0
    assert "diagnosis (4)" in cli(f"export clinic -o a.{suffix}").out
    assert b"P-" not in Path(f"a.{suffix}").read_bytes()


@pytest.mark.parametrize("read", ["ward", None])
def test_unread_labels_stay_behind_and_no_answer_changes(clinic, visits, read):
    ours = reading(clinic, read)
    write_expert(ours, "a.yaml")
    assert [word for word in ("P-", "mayor") if word in Path("a.yaml").read_text()] == []
    theirs, table = read_expert("a.yaml"), visits.with_columns(pl.col("patient", "ward").shift(2))
    assert np.array_equal(theirs.predict(table).probabilities, ours.predict(table).probabilities)
    assert "never seen" not in "".join(theirs.predict(table).notes)
    for facts in ({"patient": "P-3373"}, {"patient": "P-3373", "ward": "east"}, {"patient": ""}):
        assert theirs.ask(facts).probabilities == ours.ask(facts).probabilities
        assert theirs.ask(facts).unknown == ours.ask(facts).unknown
    assert theirs.ask({"patient": 17}).probabilities == ours.ask().probabilities


def test_onnx_takes_any_text_for_an_unread_column(clinic):
    ours = reading(clinic, "ward")
    model = to_onnx(ours).SerializeToString()
    assert b"P-" not in model
    feed = {name: np.array([1.0]) for name in ("age", "temp", "pulse")}
    feed |= {"patient": np.array(["new"], object), "ward": np.array(["east"], object)}
    assert onnxruntime.InferenceSession(model).run(None, feed)[0][0] == ours.ask({"ward": "east"}).value


@pytest.mark.parametrize("has_cases", [True, False])
def test_an_expert_that_reads_a_subject_goes_only_with_its_cases(cli, clinic, has_cases):
    expert = reading(clinic, "patient")
    nnes.KnowledgeBase().save("clinic", expert if has_cases else replace(expert, cases=None))
    for name in ("a.yaml", "a.onnx"):
        assert "reads patient" in cli(f"export clinic -o {name}").err
        assert not Path(name).exists()
    assert (cli("export clinic -o a.yaml --with-cases").code == 0) == has_cases


@pytest.mark.parametrize("has_cases", [True, False])
def test_export_names_rare_labels_and_what_stays_behind(cli, clinic, has_cases):
    kb, expert = nnes.KnowledgeBase(), reading(clinic, "ward")
    kb.save("clinic", expert if has_cases else replace(expert, cases=None))
    held = kb.export("clinic", "a.yaml")
    assert (held.rare_labels, held.withheld) == ({"ward": ["isolation"]}, ("patient",))
    assert (held.labels, held.by_heart) == ({"ward": 4, "diagnosis": 4}, False if has_cases else None)
    assert "ward=isolation" in cli("export clinic -o a.onnx").out


def test_export_says_that_a_truth_table_was_learned_by_heart(cli):
    Path("gate.csv").write_text("a,b,out\nno,no,off\nno,yes,on\nyes,no,on\nyes,yes,off\n")
    assert cli("learn gate.csv --effort quick").code == 0
    assert "by heart" in cli("export gate -o a.yaml").out


def test_exact_figures_are_reported_only_where_the_ranges_are_exact():
    expert = nnes.learn(FAULTS / "payroll.csv", **QUICK)
    assert contents(expert).exact_figures == ()

    def exact(columns, facts):
        return tuple(replace(each, low=row.min(), high=row.max()) for each, row in zip(columns, facts, strict=True))

    encoding = replace(expert.encoding, attributes=exact(expert.attributes, expert.solved.facts))
    stored = replace(expert, encoding=encoding, targets=exact(expert.targets, expert.solved.truth))
    assert "salary" in contents(stored).exact_figures


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.usefixtures("usual_umask")
@pytest.mark.parametrize(("kb", "table"), [(0o600, 0o644), (0o644, 0o600), (0o640, 0o644), (0o644, 0o644)])
def test_answers_and_logs_are_no_more_readable_than_their_sources(cli, monkeypatch, kb, table):
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    pl.DataFrame(pumps.log()).write_csv("new.csv")
    Path("kb.db").chmod(kb)
    Path("new.csv").chmod(table)
    Path("old.xlsx").touch()
    for name in ("a.csv", "a.parquet", "old.xlsx"):
        assert cli(f"predict pumps new.csv -o {name} --force").code == 0
        assert Path(name).stat().st_mode & 0o777 == kb & table
    monkeypatch.setattr("sys.stdin", io.StringIO("?\n" * 5))
    assert cli("consult pumps --log log.csv").code == 0
    assert Path("log.csv").stat().st_mode & 0o777 == kb
