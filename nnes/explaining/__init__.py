"""Reasons for an answer, and an expert as rules."""
