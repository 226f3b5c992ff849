name: wine
about: Tells which of three cultivars, grown in one region of Italy, a wine was made from, by its chemistry.
table: ../datasets/wine.csv
target: cultivar

# The source gives no units, so figures must be on the table's own scales.
# Costs are rough: 1 is a quick reading, 2 a routine assay, and 3 or 4 a longer one.
columns:
  alcohol:
    question: What is the alcohol content?
    unit: "% vol"
  malic_acid:
    question: How much malic acid is there?
    cost: 2
  ash:
    question: How much ash is left after burning a sample?
    cost: 4
  ash_alkalinity:
    question: How alkaline is the ash?
    cost: 4
  magnesium:
    question: How much magnesium is there?
    cost: 3
  phenols:
    question: What is the total of phenols?
    cost: 2
  flavanoids:
    question: What is the level of flavanoids?
    cost: 2
  nonflavanoid_phenols:
    question: What is the level of the phenols that are not flavanoids?
    cost: 3
  proanthocyanins:
    question: What is the level of proanthocyanins?
    cost: 3
  color_intensity:
    question: How intense is the colour?
  hue:
    question: What is the hue?
  od280_od315:
    question: What is the diluted wine's optical density at 280 nm, divided by that at 315 nm?
  proline:
    question: How much proline is there?
    cost: 3
  cultivar:
    values:
      cultivar_1:
        meaning: The first cultivar, high in proline, alcohol and flavanoids
        advice: &not-proof This is a likeness to 178 wines of one region, and no proof of origin.
      cultivar_2:
        meaning: The second cultivar, lower in alcohol and paler
        advice: *not-proof
      cultivar_3:
        meaning: The third cultivar, deep in colour and low in flavanoids
        advice: *not-proof
