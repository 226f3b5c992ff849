"""The earlier home of `Evaluation`."""

from nnes.evaluation.scoring import Evaluation

__all__ = ["Evaluation"]
