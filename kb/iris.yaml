name: iris
about: Tells three species of iris apart by the size of a flower's sepals and petals.
table: ../datasets/iris.csv
target: species

columns:
  sepal_length:
    question: How long is a sepal (one of the three outer, drooping parts)?
    unit: cm
  sepal_width:
    question: How wide is a sepal at its widest?
    unit: cm
  petal_length:
    question: How long is a petal (one of the three inner, upright parts)?
    unit: cm
  petal_width:
    question: How wide is a petal at its widest?
    unit: cm
  species:
    values:
      Iris-setosa:
        meaning: Beachhead iris, whose petals are very small
        advice: Only three species are known here, so check any other iris against a field guide.
      Iris-versicolor:
        meaning: Northern blue flag
        advice: Large flowers overlap with Iris virginica. Measure a second flower if the answer is close.
      Iris-virginica:
        meaning: Southern blue flag
        advice: Small flowers overlap with Iris versicolor. Measure a second flower if the answer is close.
