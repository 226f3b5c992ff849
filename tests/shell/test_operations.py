"""What the commands do, called from Python: the same results, and nothing printed."""

from pathlib import Path

import polars as pl
import pumps
import pytest

import nnes
from nnes.operations import teaching
from nnes.views.blocks import Bars
from nnes.views.reasons import reasons_view


@pytest.fixture
def kb(capfd):
    kb = nnes.KnowledgeBase()
    kb.save("pumps", pumps.expert())
    yield kb
    assert capfd.readouterr() == ("", "")


def test_a_frame_is_learned_and_stored_with_a_recipe(kb, datasets):
    frame = pl.read_csv(datasets / "iris.csv")
    with pytest.raises(nnes.Error, match="name"):
        nnes.learn_and_store(kb, frame)
    expert = nnes.learn_and_store(kb, frame, "flowers", write_recipe="flowers.yaml", method="linear")
    assert (expert.version, kb.load("flowers").record.rows) == (1, 150)
    assert "petal_width" in Path("flowers.yaml").read_text()


def test_teaching_starts_again_from_a_version_stored_meanwhile(kb, monkeypatch):
    rivals = [[{"heat": 11, "fault": "frozen"}]]

    def overtaken(*arguments):
        if rivals:
            kb.save("pumps", nnes.teach(kb.load("pumps"), rivals.pop()).expert)
        return nnes.teach(*arguments)

    monkeypatch.setattr(teaching, "teach", overtaken)
    old, taught, conflicts = nnes.teach_and_store(kb, "pumps", [{"heat": 200, "fault": "fire"}])
    assert (old.version, taught.expert.version, len(conflicts)) == (2, 3, 1)
    assert {"frozen", "fire"} < set(kb.load("pumps").classes)


@pytest.mark.parametrize(
    ("references", "versions"), [(["pumps"], (2, 3)), (["pumps@1"], (1, 3)), (["pumps@2", "pumps@1"], (2, 1))]
)
def test_diff_chooses_the_versions(kb, references, versions):
    kb.save("pumps", pumps.expert())
    kb.save("pumps", pumps.expert())
    old, new, _ = nnes.diff_versions(kb, *references)
    assert (old.version, new.version) == versions


def test_a_predicted_file_is_the_commands_own(kb, cli):
    cases = kb.load("pumps").cases.table().frame
    cases.write_csv("cases.csv")
    assert cli("predict pumps cases.csv -o theirs.csv").code == 0
    assert nnes.predict_to_file(kb, "pumps", Path("cases.csv"), Path("ours.csv")).rows == cases.height
    assert Path("ours.csv").read_bytes() == Path("theirs.csv").read_bytes()
    for taken in ("ours.csv", "-"):
        with pytest.raises(nnes.Error):
            nnes.predict_to_file(kb, "pumps", cases, taken)


def test_show_and_plot_give_the_commands_data(kb, cli):
    assert nnes.show(kb, "pumps").importance == cli("show pumps --json").json["importance"]
    assert [each.as_dict() for each in nnes.plot(kb, "pumps").charts] == cli("plot pumps --json").json["charts"]
    with pytest.raises(nnes.Error, match="Did you mean 'curves'"):
        nnes.plot(kb, "pumps", only="curve")


def test_the_bars_of_a_view_add_up_to_the_confidence(shipped):
    answer = shipped("iris").ask({"petal_length": 4.9, "sepal_width": 3})
    (bars,) = (block for block in reasons_view(answer.reasons) if isinstance(block, Bars))
    assert bars.start.size + sum(step.size for step in bars.steps) == pytest.approx(answer.confidence, abs=0.01)
