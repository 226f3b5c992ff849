name: flood
about: >
  Estimates a flood's peak at Son Giang station, on Vietnam's Tra Khuc river, from 18 floods of 2001 and 2002.
  It is an example, and far too small for warnings: follow the official forecast.
table: ../datasets/flood.csv
target: peak_level_cm

settings:
  task: value

rules:
  - if: rainfall_mm >= 0
    then: peak_level_cm >= base_level_cm
    because: A flood's peak cannot be below the level that it rose from.

columns:
  rainfall_mm:
    question: How much rain has fallen?
    unit: mm
  base_level_cm:
    question: How high was the river when it began to rise?
    unit: cm
  peak_level_cm:
    unit: cm
