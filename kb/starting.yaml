name: starting
about: >
  Suggests why a petrol car will not start. It is an example of an expert with rules and no table, written from common
  knowledge; its chances are rough guesses, and it is no substitute for a mechanic.
target: cause

rules:
  - if: fuel_leak = yes
    then: cause = fuel_leak
    because: Petrol vapour can catch fire from a spark.

  - if: fuel_leak = no and key_turned = engine_turns
    then: cranks = yes
  - if: fuel_leak = no and key_turned != engine_turns
    then: stuck = yes
  - if: headlights != bright
    then: weak_supply = yes
    because: A charged battery with good contacts lights the lamps fully.

  - if: stuck = yes and weak_supply = yes and terminals = clean
    then: cause = flat_battery
    chance: 0.9
    because: The starter needs far more current than the lamps do.
  - if: stuck = yes and weak_supply = yes and terminals = corroded_or_loose
    then: cause = bad_connection
    chance: 0.7
    because: A poor contact cannot carry the starter's current.
  - if: stuck = yes and weak_supply = no and in_gear = yes
    then: cause = interlock
    chance: 0.9
    because: Most cars will not start unless they are in park or neutral, or the clutch is down.
  - if: stuck = yes and weak_supply = no and in_gear = no
    then: cause = starter
    chance: 0.7
    because: There is power, and nothing holds the starter back, yet it does not turn the engine.

  - if: cranks = yes
    then: cause not in (starter, interlock)
    because: The starter is working.
  - if: cranks = yes and fuel_gauge = empty
    then: cause = no_fuel
    chance: 0.95
  - if: cranks = yes and fuel_gauge = some and key_lamp = yes
    then: cause = immobiliser
    chance: 0.8
    because: A car that does not know its key cuts off the fuel or the spark.
  - if: cranks = yes and fuel_gauge = some and key_lamp = no
    then: cause = spark_or_fuel_supply
    chance: 0.8
    because: An engine that turns and has fuel in its tank lacks a spark, or the fuel is not reaching it.

columns:
  fuel_leak:
    question: Is there a strong smell of petrol, or a puddle of it under the car?
    values: [no, yes]
  key_turned:
    question: What happens when you try to start it?
    values:
      nothing: no sound at all
      clicks: it clicks, or turns very slowly
      engine_turns: the engine turns briskly, but does not fire
  headlights:
    question: How are the headlights?
    values: [bright, dim, dead]
  terminals:
    question: How are the battery's terminals?
    cost: 2
    ask_if: weak_supply = yes
    values: [clean, corroded_or_loose]
  in_gear:
    question: Is it in gear, or is the clutch pedal up?
    values: [no, yes]
  fuel_gauge:
    question: What does the fuel gauge show?
    values: [empty, some]
  key_lamp:
    question: Does a warning lamp with a key or a padlock stay on?
    values: [no, yes]
  cause:
    values:
      fuel_leak:
        meaning: A fuel leak
        advice: Do not try again. Keep flames away, leave the car, and call for help.
      flat_battery:
        meaning: A flat battery
        advice: Jump-start it as the handbook says, and have the battery and the charging tested.
      bad_connection:
        meaning: A poor contact at the battery
        advice: Switch everything off, then clean and tighten the terminals.
      interlock:
        meaning: The safety switch on the gears or the clutch
        advice: Select park or neutral, press the clutch or the brake, and try again.
      starter:
        meaning: The starter motor, or its relay
        advice: Have it tested at a garage.
      no_fuel:
        meaning: An empty tank
        advice: Add a few litres of fuel.
      immobiliser:
        meaning: The immobiliser does not know the key
        advice: Try the spare key, or a new battery in the key.
      spark_or_fuel_supply:
        meaning: No spark, or no fuel at the engine
        advice: Stop trying before the battery runs down, and call a mechanic.
