import io
import random
from pathlib import Path

import numpy as np
import polars as pl
import pumps
import pytest
import yaml

import nnes
from nnes.errors import KnowledgeError
from nnes.exchange import data_yaml
from nnes.exchange.export import read_expert, write_expert
from nnes.exchange.plain import FormatError
from nnes.exchange.privacy import without_cases


@pytest.fixture
def document():
    write_expert(pumps.expert(), "good.yaml", with_cases=True)
    return yaml.load(Path("good.yaml").read_bytes(), yaml.CSafeLoader)


def rewritten(document):
    Path("other.yaml").write_text(yaml.dump(document, Dumper=yaml.CSafeDumper))
    return "other.yaml"


@pytest.mark.parametrize("options", [{}, {"target": ("fault", "heat")}])
def test_with_its_cases_an_expert_comes_back_whole(options):
    expert = pumps.expert(**options)
    write_expert(expert, "a.yaml", with_cases=True)
    back = read_expert("a.yaml")
    assert pumps.knowledge(back) == pumps.knowledge(expert)
    assert back.cases.table().frame.equals(expert.cases.table().frame)
    assert Path("a.yaml").stat().st_mode & 0o777 == 0o600


def test_any_yaml_library_can_read_and_rewrite_it(document):
    assert pumps.knowledge(read_expert(rewritten(document))) == pumps.knowledge(pumps.expert())


def test_without_cases_nothing_of_the_table_is_left(cli):
    pl.DataFrame(pumps.log()).write_csv("private-log.csv")
    assert cli("learn private-log.csv --name pumps --ignore remark --group ticket --effort quick").code == 0
    assert cli("export pumps -o a.yaml --json").json["cases"] == 0
    text = Path("a.yaml").read_text()
    assert [word for word in ("ticket", "remark", "T-0-", "private-log", "twice") if word in text] == []
    assert cli("import a.yaml --name copy --json").json == {"expert": "copy", "version": 1, "cases": 0}
    ours, theirs = (cli(f"ask {name} noise=yes --json").json["probabilities"] for name in ("pumps", "copy"))
    assert ours == theirs
    for line in ("teach copy heat=5 fault=seal", "export copy -o b.yaml --with-cases"):
        assert "needs the cases" in cli(line).err


def test_a_headerless_table_still_fits_without_the_ignored_names():
    pl.DataFrame(pumps.log()).drop("remark").write_csv("log.csv", include_header=False)
    expert = nnes.learn("log.csv", header=False, effort="quick")
    assert expert.record.ignored
    assert np.array_equal(without_cases(expert).predict("log.csv").values, expert.predict("log.csv").values)


def test_export_overwrites_nothing_unasked(cli):
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    Path("a.yaml").write_text("mine")
    assert (cli("export pumps -o a.yaml").code, Path("a.yaml").read_text()) == (1, "mine")
    assert cli("export pumps -o a.txt").code == 2


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("weights.values.0", float("nan"), "NaN"),
        ("weights.values.0", 1e300, "does not fit"),
        ("weights.values.0", "1", r"weights: values\[0\]: expected"),
        ("weights.values.0", 0.123, "checksum|known answers"),
        ("weights.shape", [10**9, 10**9], "do not fit its shape"),
        ("weights.dtype", "object", "type of number"),
        ("network.hidden", [10**12], "the network needs"),
        ("network.activation", "eval", "unknown activation"),
        ("ramps.0.attribute", 99, "reads no attribute"),
        ("ramps.0.gain", 55.0, "known answers"),
        ("flags.0.code", 99.0, "marks no value"),
        ("attributes.0.low", float("nan"), r"attributes\[0\].low: expected a finite number"),
        ("attributes.0.name", "noise", "same name"),
        ("targets.0.labels", ["a", "b"], "do not fit the targets"),
        ("targets.0.sharpness", 0, r"targets\[0\].sharpness: expected float > 0"),
        ("background", {}, "background"),
        ("record.held_out.fault", {}, "fits no target"),
        ("cases.lines", "a,b\n", "cases"),
        ("record.work.seconds", float("inf"), "finite values"),
        ("attributes.1.labels.0", "loud", "impossible noise"),
        ("attributes.0.decimal", ",", "checksum"),
        ("targets.0.margin", 9.0, "checksum"),
        ("targets.0.stakes", [1.0, 1.0, 9.0], "checksum"),
        ("background.reach.values.0", 99.0, "checksum"),
        ("format", 1, "checksum"),
        ("surprise", 1, "unknown field surprise"),
        ("format", 3, "Upgrade nnes"),
        ("kind", "recipe", "not an exported expert"),
    ],
)
def test_a_flaw_is_refused_by_name(document, cli, path, value, message):
    *parents, last = [int(key) if key.isdigit() else key for key in path.split(".")]
    place = document
    for key in parents:
        place = place[key]
    place[last] = value
    with pytest.raises(KnowledgeError, match=message):
        nnes.KnowledgeBase().import_file(rewritten(document))
    assert not Path("kb.db").exists()


@pytest.mark.parametrize(("part", "position"), [("targets", 0), ("attributes", 1)])
def test_swapped_labels_fail_the_checksum(document, part, position):
    document[part][position]["labels"].reverse()
    with pytest.raises(KnowledgeError, match="checksum"):
        read_expert(rewritten(document))


def test_the_name_may_be_edited(document):
    assert read_expert(rewritten(document | {"name": "mine"})).name == "mine"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("about: !!python/object/apply:os.mkdir [made]", "tag or alias"),
        ("a: &a [1, 1]\nb: &b [*a, *a]\nc: [*b, *b]", "tag or alias"),
        ("a: " + "[" * 100, "too deeply"),
        ("a:\n" + "- " * 100_000, "too deeply"),
        ("format: 1\nformat: 1", "repeated"),
        ("a: {1: 2}", "not text"),
        ("a: " + "9" * 5000, "digits"),
        ("a: [1, 2", "not YAML"),
        ("---\na: 1", "single document"),
    ],
    ids=range(9),
)
def test_yaml_that_is_more_than_data_is_refused(text, message):
    Path("a.yaml").write_text(f"kind: nnes-expert\n{text}\n")
    with pytest.raises(KnowledgeError, match=message):
        read_expert("a.yaml")
    assert not Path("made").exists()


@pytest.mark.parametrize("size", [150_000_000, 10**10])
def test_an_absurd_size_is_refused(size):
    with Path("a.yaml").open("wb") as file:
        file.truncate(size)
    with pytest.raises(KnowledgeError, match="is over"):
        read_expert("a.yaml")


def test_too_many_values_are_refused(monkeypatch):
    monkeypatch.setattr(data_yaml, "MOST_VALUES", 100)
    with pytest.raises(FormatError, match="over 100 values"):
        data_yaml.load(str([0] * 200).encode())
    with pytest.raises(KnowledgeError, match="cannot be exported: it has over 100 values"):
        write_expert(pumps.expert(), "a.yaml")


def test_a_file_cut_short_anywhere_is_refused(document):
    whole = Path("good.yaml").read_bytes()
    for length in np.linspace(0, len(whole) - 2, 12).astype(int):
        Path("cut.yaml").write_bytes(whole[:length])
        with pytest.raises(KnowledgeError):
            read_expert("cut.yaml")


def test_any_text_and_number_survives_yaml():
    rng, letters = random.Random(0), " \n\r\t\0\x85\u2028\ufeff#:-'\"\\|[&*!é🙂01.e"
    texts = ["".join(rng.choices(letters, k=rng.randrange(6))) for _ in range(2000)]
    texts += ["no", "null", "~", "1e-3", "1.", "-0", ".inf", "2020-01-01", "<<", "="]
    data = {"list": texts, "keys": {text: text for text in texts}, "numbers": [1e-5, 1e22, -0.5, 3, np.inf, None, True]}
    data_yaml.dump(data, stream := io.StringIO())
    assert data_yaml.load(stream.getvalue().encode()) == data == yaml.load(stream.getvalue(), yaml.CSafeLoader)
