"""How good some answers are."""
