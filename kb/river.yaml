name: river
about: >
  Forecasts the daily mean flow of the Fish River near Fort Kent, Maine, for the next week, from its record of 2019 and
  2020 (credit: U.S. Geological Survey). It is an example that knows nothing of rain or snow: follow the official
  forecast.
table: ../datasets/river.csv
target: flow

settings:
  horizon: 7

columns:
  flow:
    unit: ft³/s
