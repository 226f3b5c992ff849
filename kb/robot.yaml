name: robot
about: Tells a robot which ways it may go, from four obstacle sensors. One expert gives four answers.
table: ../datasets/robot.csv
target: [go_north, go_east, go_south, go_west]

settings:
  task: class

columns:
  obstacle_north:
    question: Is there an obstacle to the north?
    type: category
    values: &sensor
      0: no, it is clear
      1: yes, it is blocked
  obstacle_east:
    question: Is there an obstacle to the east?
    type: category
    values: *sensor
  obstacle_south:
    question: Is there an obstacle to the south?
    type: category
    values: *sensor
  obstacle_west:
    question: Is there an obstacle to the west?
    type: category
    values: *sensor
  go_north:
    values: &way
      0:
        meaning: Closed
        advice: Do not move this way.
      1:
        meaning: Open
        advice: The robot may move this way.
  go_east:
    values: *way
  go_south:
    values: *way
  go_west:
    values: *way
