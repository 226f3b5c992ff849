"""Columns of free text, from a table to an export. All the texts here are made up."""

import numpy as np
import polars as pl
import pytest

import nnes

TELLING = {"leak": ["dripping", "puddle", "wet"], "bearing": ["grinding", "rumble", "hot"], "fuse": ["dead", "tripped"]}
FILLER = ["pump", "the", "at", "night", "again", "was", "found", "near", "unit", "says", "since", "very", "check"]
CHINESE = {"leak": ["漏水", "滴漏"], "bearing": ["异响", "震动"], "fuse": ["跳闸", "断电"]}


def log(rows=300, seed=0, telling=TELLING, filler=FILLER, space=" "):
    rng = np.random.default_rng(seed)
    faults = rng.choice(list(telling), rows).tolist()
    texts = [space.join(rng.permutation([rng.choice(telling[each]), *rng.choice(filler, 5)])) for each in faults]
    return pl.DataFrame({"report": texts, "fault": faults})


def learn(table, **options):
    return nnes.learn(table, method="linear", **options)


def kinds(expert):
    return {attribute.name: attribute.kind for attribute in expert.attributes}


@pytest.fixture(scope="module")
def expert():
    return learn(log())


def test_a_table_of_only_text_answers_a_new_wording(expert):
    assert kinds(expert) == {"report": "text"}
    assert expert.ask({"report": "There's a PUDDLE under it!"}).value == "leak"
    new = log(seed=1)
    assert np.mean(expert.predict(new).values == new["fault"].to_numpy()) > 0.97


def test_typed_text_and_a_tables_text_give_the_same_answer(expert):
    texts = [*log(5, seed=2)["report"], "  Hot\nand   ＧＲＩＮＤＩＮＧ ", "never seen", "?", "", "..."]
    asked = [[expert.ask({"report": text}).probabilities[each] for each in expert.classes] for text in texts]
    assert expert.predict({"report": texts}).probabilities == pytest.approx(np.array(asked), abs=1e-5)


def test_no_words_is_unknown_and_strange_words_are_pointed_out(expert):
    assert [expert.ask({"report": text}).unknown for text in ("?", "", "--", None)] == [["report"]] * 4
    assert "None of the words in report is common" in " ".join(expert.ask({"report": "ganz kaputt"}).notes)
    assert "None of the words" not in " ".join(expert.ask({"report": "(dripping)"}).notes)


def test_the_reasons_name_the_word_that_counted(expert):
    details = expert.explain({"report": "the pump was grinding at night"}).details["report"]
    assert next(iter(details)) == "grinding"
    assert details["grinding"] > 0


def test_a_similar_case_has_similar_words():
    table = pl.concat([pl.DataFrame({"report": ["wet coupling guard, puddle"], "fault": ["leak"]}), log()])
    assert learn(table).explain({"report": "the coupling guard is wet"}).similar[0].case == 1


def test_the_interview_asks_for_the_text_once(expert):
    interview = expert.consult()
    assert (interview.next_question().attribute, interview.next_question().kind) == ("report", "text")
    interview.tell("report", "it tripped again")
    assert (interview.next_question(), interview.answer.value) == (None, "fuse")


def test_chinese_needs_no_spaces():
    expert = learn(log(telling=CHINESE, filler=["水泵", "今天", "发现", "夜班", "请检查", "又", "现场"], space=""))
    reasons = expert.explain({"report": "二号机跳闸了"})
    assert (reasons.answer.value, next(iter(reasons.details["report"]))) == ("fuse", "跳闸")


def test_the_printed_figure_holds_where_words_could_be_memorised():
    def noisy(rows, seed):
        table = log(rows, seed, filler=[f"word{chr(97 + each % 26)}{chr(97 + each // 26)}" for each in range(600)])
        shuffled = pl.Series(np.random.default_rng(seed).random(rows) < 0.6)
        return table.with_columns(fault=pl.when(shuffled).then(pl.col("fault").shuffle(seed)).otherwise("fault"))

    expert, new = learn(noisy(600, 0)), noisy(2000, 1)
    answers = expert.predict(new)
    accuracy = np.mean(answers.values == new["fault"].to_numpy())
    assert expert.record.held_out["fault"]["accuracy"] == pytest.approx(accuracy, abs=0.06)
    assert answers.probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)


def test_a_subjects_own_words_do_not_count_as_skill():
    rng = np.random.default_rng(0)
    habits, outcomes = ["".join(rng.choice(list("abcdefgh"), 7)) for _ in range(60)], rng.choice(["a", "b"], 60)
    patients = np.arange(300) % 60
    notes = [f"{habits[each]} {text}" for each, text in zip(patients, log()["report"], strict=True)]
    table = {"patient_id": patients, "x": rng.random(300), "report": notes, "outcome": outcomes[patients]}
    assert learn(table, types={"report": "text"}).record.held_out["outcome"]["accuracy"] < 0.65


@pytest.mark.parametrize("filler", ["see the log", "N/A"])
def test_a_stock_phrase_in_most_rows_neither_hides_the_words_nor_gives_the_answer_away(filler):
    table = log(600).with_columns(report=pl.when(pl.int_range(600) < 200).then("report").otherwise(pl.lit(filler)))
    assert learn(table).record.held_out["fault"]["accuracy"] == pytest.approx(1 / 3 + 2 / 9, abs=0.08)


def named(heading, firsts, lasts, predicts=True):
    rng = np.random.default_rng(0)
    first, last = rng.integers(len(firsts), size=300), rng.integers(len(lasts), size=300)
    tags = ["".join(rng.choice(list("bcdfgh"), 6)).title() for _ in first]
    names = [f"{firsts[a]} {tag} {lasts[b]}" for a, b, tag in zip(first, last, tags, strict=True)]
    return {heading: names, "x": rng.random(300), "y": predicts * (first % 2) + rng.normal(0, 0.3, 300)}


def test_the_names_of_things_are_text_only_where_their_words_predict():
    words = ["Oak", "Steel", "Pine", "Brass"], ["Table", "Chair", "Shelf"]
    assert kinds(learn(named("name", *words)))["name"] == "text"
    assert learn(named("name", *words, predicts=False)).record.ignored["name"].startswith("its words do not predict")


@pytest.mark.parametrize(
    ("heading", "firsts"),
    [
        ("name", ["Mary", "John"]),
        ("col7", ["Mrs.", "Mr."]),
        ("Customer name", ["Xola", "Tane"]),
        ("姓名", ["甲", "乙"]),
    ],
)
def test_peoples_names_are_never_text(heading, firsts):
    assert heading in learn(named(heading, firsts, ["Dlamini", "Ngata"])).record.ignored


def test_short_texts_that_repeat_are_text_but_a_closed_list_is_a_category():
    table = log(filler=["pump", "today"]).with_columns(
        shift=pl.Series([f"crew of the {day} {part}" for day in "abcde" for part in ("day", "late", "night")] * 20)
    )
    assert kinds(learn(table, target="fault")) == {"report": "text", "shift": "category"}


def test_an_export_answers_alike_and_spells_only_words_that_ten_subjects_share(tmp_path):
    table = log().with_row_index().with_columns(patient_id=pl.col("index") // 12)
    extra = pl.when(pl.col("patient_id") < 9).then(pl.lit(" zebulon")).otherwise(pl.lit(""))
    table = table.select("patient_id", pl.col("report") + extra, "fault")
    kb = nnes.KnowledgeBase()
    stored = kb.save("log", learn(table))
    held = kb.export("log", path := tmp_path / "log.yaml")
    assert "from report, each shared by 10 or more" in held.disclosures[0]
    assert "dripping" in path.read_text()
    assert "zebu" not in path.read_text()
    for copy in (kb.load("log"), kb.import_file(path, "copy")):
        assert np.array_equal(copy.predict(table).probabilities, stored.predict(table).probabilities)
    with pytest.raises(nnes.Error, match="report"):
        kb.export("log", tmp_path / "log.onnx")


def test_a_rare_word_still_counts():
    rng = np.random.default_rng(0)
    words, prices = ["".join(rng.choice(list("abcdefghij"), 6)) for _ in range(80)], rng.normal(size=80)
    chosen = np.arange(400) % 80
    texts = [f"{words[each]} {text}" for each, text in zip(chosen, log(400)["report"], strict=True)]
    expert = learn({"report": texts, "price": prices[chosen]})
    assert not set(words) & set(expert.attributes[0].vocabulary.common)
    assert np.corrcoef(expert.predict({"report": words}).values, prices)[0, 1] > 0.75


def test_teaching_adds_words_and_classes(expert):
    taught = nnes.teach(expert, log(40, seed=3, telling={"fire": ["smoke"]})).expert
    assert taught.ask({"report": "smoke near the pump"}).value == "fire"


def test_evaluate_learns_the_words_afresh_in_each_fold():
    table = log(150).with_columns(pl.col("fault").shuffle(0))
    assert nnes.evaluate(table, method="linear", types={"report": "text"}).scores["fault"]["accuracy"] < 0.5


def test_scikit_learn_takes_a_frame_with_text():
    from nnes.sklearn import GABPClassifier

    cases, new = log().to_pandas(), log(50, seed=1).to_pandas()
    model = GABPClassifier(method="linear").fit(cases[["report"]], cases["fault"])
    assert model.score(new[["report"]], new["fault"]) > 0.95
