"""The former names of `truth_tables`, until their importers have moved."""

from nnes.training.truth_tables import PATTERNS_PER_CLASS, is_truth_table

PATTERNS, is_textbook = PATTERNS_PER_CLASS, is_truth_table
