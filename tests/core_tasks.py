"""Tasks for the tests of `map_on_cores`. A subprocess must be able to import them."""

import os
import time


def meet(folder, stage):
    """Wait until a second process is at work too, and give this one's id."""
    (folder / str(os.getpid())).touch()
    give_up = time.time() + 20
    while len(list(folder.iterdir())) < 2 and time.time() < give_up:
        time.sleep(0.01)
    return os.getpid()


def die_unless_in(task, stage):
    caller, folder = task
    if meet(folder, stage) != caller:
        os._exit(1)
    return "done"


def fail_here_and_hang_there(task, stage):
    caller, folder = task
    if meet(folder, stage) != caller:
        time.sleep(600)
    raise KeyboardInterrupt


def process_id(task, stage):
    time.sleep(0.05)
    return os.getpid()
