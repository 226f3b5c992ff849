"""Scoring experts, and comparing learning methods."""
