name: car
about: Rates a car by its price, room and safety, as Bohanec and Rajkovič's decision model would.
table: ../datasets/car.csv
target: acceptability

rules:
  - if: safety = low
    then: acceptability = unacc
    because: No price or comfort makes up for low safety.
  - if: persons = 2
    then: acceptability = unacc
    because: The model wants room for at least four.

# What can be seen in the showroom costs 1. What has to be looked up costs 2.
columns:
  buying:
    question: How high is the price?
    order: [low, med, high, vhigh]
    values:
      med: medium
      vhigh: very high
  maint:
    question: How high is the cost of upkeep?
    cost: 2
    order: [low, med, high, vhigh]
    values:
      med: medium
      vhigh: very high
  doors:
    question: How many doors does it have?
    order: [2, 3, 4, 5more]
    values:
      5more: five or more
  persons:
    question: How many people does it carry?
    order: [2, 4, more]
    values:
      more: more than four
  lug_boot:
    question: How big is the luggage boot?
    order: [small, med, big]
    values:
      med: medium
  safety:
    question: How safe is it rated?
    cost: 2
    order: [low, med, high]
    values:
      med: medium
  acceptability:
    values:
      unacc:
        meaning: Unacceptable
        advice: Look at other cars. Low safety, or only two seats, rules a car out in this model.
      acc:
        meaning: Acceptable
        advice: It would do. Compare it with cheaper or safer cars first.
      good:
        meaning: Good
        advice: Worth a test drive and an inspection.
      vgood:
        meaning: Very good
        advice: Put it on the short list. The rating says nothing of this car's condition, so have it inspected.
