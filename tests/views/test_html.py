"""Blocks as HTML, the report, and display in a notebook."""

import re
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.operations.charts import Confusion, Graph, Series
from nnes.operations.diagrams import diagram
from nnes.operations.effects import effects
from nnes.operations.reporting import report
from nnes.views.blocks import Bar, Bars, Bullets, Heading, Note, Table, Text
from nnes.views.html.expert_page import sections
from nnes.views.html.rendering import render

MARKUP = '"><img src=x onerror=alert(1)></style><script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(str(html))

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, data):
        self.text += data * (self.lasttag != "style")

    def find(self, name):
        return [attributes for each, attributes in self.elements if each == name]

    @property
    def is_inert(self):
        """Whether it runs nothing, loads nothing, and needs no inline style."""
        names = {name for _, attributes in self.elements for name in attributes}
        return not (self.find("script") or self.find("img") or names & {"style", "src", "href", "onerror"})


@pytest.fixture(scope="module")
def made_up():
    """A cost that rises by 3 for each hour, and by 20 at night."""
    rng = np.random.default_rng(0)
    hours, shift = rng.uniform(0, 10, 200).round(3), rng.choice(["day", "night"], 200)
    cost = 3 * hours + 20 * (shift == "night") + rng.normal(0, 0.3, 200)
    clients = [f"Client {number} Ltd" for number in range(200)]
    return pl.DataFrame({"client": clients, "hours": hours, MARKUP: shift, "cost": cost.round(3)})


@pytest.fixture(scope="module")
def costs(made_up):
    return nnes.learn(made_up, method="linear")


def test_text_stays_text_in_every_block():
    line, bar = np.array([0.0, 1.0]), Bar(MARKUP, MARKUP, 1)
    blocks = [
        Text(MARKUP, (MARKUP, "strong"), (MARKUP, "setting")),
        Heading(MARKUP, MARKUP),
        Bullets([MARKUP]),
        Note(f"`ignore={MARKUP!r}`"),
        Table([MARKUP], [[MARKUP]]),
        Bars(bar, [bar], bar),
        Graph(MARKUP, MARKUP, MARKUP, [Series(MARKUP, line, line)] * 2),
        Confusion(MARKUP, [MARKUP], np.array([[1]])),
    ]
    for block in blocks:
        page = Page(render([block]))
        assert page.is_inert and MARKUP in page.text


def test_a_note_names_a_control_and_not_a_keyword():
    text = Page(render([Note("Leave it out with `ignore='cost'`, or give `append=True` or `key='COL'`.")])).text
    assert text == (
        "Leave it out with the “Use” box unticked for cost, or give “Every row is a new case” or “Match cases by”."
    )


def test_a_note_spells_out_the_class_to_find():
    assert "“Class to find” set to 0:0.8 (the class, then the share" in render([Note("Try `recall='0:0.8'`.")])


def test_bars_run_both_ways_from_one_axis():
    ends = Bar("", "", 0)
    up, down = Page(render([Bars(ends, [Bar("a", "", 3), Bar("b", "", -1)], ends)])).find("rect")
    assert [(each["x"], each["width"]) for each in (up, down)] == [("25.0%", "75.0%"), ("0.0%", "25.0%")]


@pytest.mark.parametrize("heights", [[5.0], [2.0, 2.0], [-1e9, 3e9], [1e-6, 1e-3, 1.0], [0.0, 1e-12]])
def test_a_graph_stays_inside_its_frame(heights):
    series = Series("error", np.arange(len(heights)), np.array(heights))
    (line,) = Page(render([Graph("", "", "", [series], errors=True)])).find("polyline")
    x, y = np.array([point.split(",") for point in line["points"].split()], float).T
    assert (x > 0).all() and (x < 400).all() and (y > 0).all() and (y < 270).all()
    assert np.array_equal(np.sign(np.diff(y)), -np.sign(np.diff(heights)))


def test_effects_recover_the_true_ones(costs):
    found = {effect.attribute.name: effect for effect in effects(costs, {})}
    assert np.polyfit(found["hours"].facts, found["hours"].answers["cost"], 1)[0] == pytest.approx(3, abs=0.1)
    assert np.diff(found[MARKUP].answers["cost"]) == pytest.approx(20, abs=0.5)


def test_a_diagram_has_a_node_for_each_attribute_and_class(shipped):
    expert = shipped("car")
    found = diagram(expert)
    assert found.layers[0].labels == list(expert.importance())
    assert found.layers[-1].labels == expert.classes
    assert [layer.size for layer in found.layers[1:-1]] == list(expert.network.shape.hidden)


def test_a_report_is_one_file_that_shows_no_case_name_or_path(made_up, cli, tmp_path):
    made_up.write_csv(tmp_path / "private-clients.csv")
    assert cli("learn private-clients.csv --name costs --method linear").code == 0
    assert cli("report costs -o costs.html --json").json["output"] == "costs.html"
    html = (tmp_path / "costs.html").read_text()
    page = Page(html)
    assert page.is_inert and MARKUP in page.text
    assert not re.search(rf"(?i)client|{re.escape(str(tmp_path))}|url\(|@import", html)
    assert not [each for each in page.find("g") if "points" in each["class"]]  # each point would be a case


def test_a_report_names_no_rare_value_however_much_it_matters(made_up, tmp_path):
    rare = pl.int_range(200) < 4
    table = made_up.drop("client").with_columns(
        pl.when(rare).then(pl.lit("Lighthouse")).otherwise(MARKUP).alias(MARKUP), cost=pl.col("cost") + 300 * rare
    )
    kb = nnes.KnowledgeBase()
    nnes.learn_and_store(kb, table, name="costs", method="linear")
    assert "Lighthouse" in sections(report(kb, "costs", private=True))
    nnes.write_report(kb, "costs", "costs.html")
    assert "Lighthouse" not in (tmp_path / "costs.html").read_text()


def test_a_report_gives_the_stored_figures_and_every_section(shipped, tmp_path):
    kb = nnes.KnowledgeBase()
    score = kb.save("iris", shipped("iris")).record.held_out["species"]
    nnes.write_report(kb, "iris", "iris.html")
    text = Page((tmp_path / "iris.html").read_text()).text
    assert f"It got {score['accuracy']:.1%} right" in text
    for words in ("always the commonest", "goes wrong", "Calibration", "petal_width", "THEN", "GA", "The network"):
        assert words in text


def test_a_report_overwrites_nothing_and_must_be_html(shipped, cli, tmp_path):
    nnes.KnowledgeBase().save("iris", shipped("iris"))
    (tmp_path / "mine.html").write_text("mine")
    assert "--force" in cli("report iris -o mine.html").err
    assert "should end with .html" in cli("report iris -o iris.pdf").err
    assert (tmp_path / "mine.html").read_text() == "mine" and not (tmp_path / "iris.pdf").exists()


def test_a_notebook_shows_each_result(costs, made_up):
    facts = {"hours": 4, MARKUP: "night"}
    shown = {
        "off by": costs,
        "90% interval": costs.ask(facts),
        "hours = 4": costs.explain(facts),
        "THEN": costs.rules(3),
        "The first 10 of 200 answers": costs.predict(made_up),
    }
    for words, thing in shown.items():
        page = Page(thing._repr_html_())
        assert page.is_inert and words in page.text


def test_answers_convert_to_the_columns_that_predict_adds(shipped, datasets):
    kb = nnes.KnowledgeBase()
    answers = kb.save("iris", shipped("iris")).predict(datasets / "iris.csv")
    nnes.predict_to_file(kb, "iris", datasets / "iris.csv", "out.parquet", probabilities=True)
    frame = answers.to_polars(probabilities=True)
    assert frame.equals(pl.read_parquet("out.parquet")[:, 5:])
    assert answers.to_pandas()["species_predicted"].tolist() == answers.values.tolist()
