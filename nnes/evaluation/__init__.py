"""Scoring experts, and comparing ways of learning."""
