"""What a forecaster needs in order to answer. `nnes.forecasting` learns one."""
