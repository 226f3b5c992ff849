"""A few blanks are a value only if they tell the answer. The tables are made up."""

import numpy as np
import polars as pl

import nnes


def learned(answers, blank):
    rng = np.random.default_rng(0)
    reading = pl.Series(rng.normal(size=len(answers))).scatter(blank, None)
    table = pl.DataFrame({"reading": reading, "noise": rng.normal(size=len(answers)), "answer": answers})
    return nnes.learn(table, method="linear")


FAULTS = ["dead sensor"] * 8 + ["worn", "loose"] * 146


def test_a_class_is_known_by_its_few_blanks():
    expert = learned(FAULTS, range(8))
    assert expert.ask({"reading": "", "noise": 0}).value == "dead sensor"
    assert not any("too few to learn" in note for note in expert.record.notes)


def test_a_few_blanks_at_one_end_of_a_value_are_learned():
    assert learned(np.linspace(0, 1, 300) ** 2, range(292, 300)).attribute("reading").blank


def test_as_many_blanks_that_tell_nothing_are_unknown():
    for answers in (FAULTS, np.linspace(0, 1, 300) ** 2):
        assert not learned(answers, range(5, 300, 37)).attribute("reading").blank
