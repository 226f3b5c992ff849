"""The lengths and names of the units of time, which date columns and series share."""

HOUR, DAY = 3600, 86_400  # seconds
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
HOURS = tuple(map(str, range(24)))
CYCLES = {"month": MONTHS, "weekday": WEEKDAYS, "hour": HOURS}
