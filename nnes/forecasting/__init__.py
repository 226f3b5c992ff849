"""Learning a forecaster: a series to a table of lagged attributes, and back."""
