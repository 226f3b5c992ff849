"""Time every feature through each interface that offers it, and print a Markdown table. See docs/speed.md."""

import argparse
import os
from contextlib import closing
from pathlib import Path

from benchmarks.features.catalogue import FEATURES
from benchmarks.features.local import Command, Python
from benchmarks.features.served import Api, Pages
from benchmarks.serving import nnes_server
from benchmarks.timing import timed, workbench

SCALES = (1, 10)
SHORT = 0.5  # seconds; a shorter job is run twice, and the quicker run counts


def seconds(feature, interface, scale):
    first = _run(feature, interface, scale)
    return min(first, _run(feature, interface, scale)) if first < SHORT else first


def _run(feature, interface, scale):
    job = feature.job
    samples = [make(scale) for make in job.samples]
    return timed(getattr(interface, job.action), *samples, **job.options)[0]


def cell(feature, interface):
    if not feature.is_offered_by(interface):
        return ""
    usual, large = (seconds(feature, interface, scale) for scale in SCALES)
    return f"{_figure(usual)} → {_figure(large)} ({large / usual:.1f}×)"


def _figure(seconds):
    return f"{seconds:.{3 if seconds < 0.1 else 2 if seconds < 1 else 1}f}"


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=FEATURES, metavar="NAME", help=f"Of: {', '.join(FEATURES)}")
    names = parser.parse_args().only or FEATURES
    with workbench():
        os.environ["XDG_DATA_HOME"] = str(Path.cwd())
        with nnes_server() as (_, _, ready), closing(Pages(ready)) as pages, closing(Api(ready)) as api:
            interfaces = {"Command": Command(), "Python": Python(), "Browser pages": pages, "HTTP API": api}
            print_row("Name", "Feature", "Usual size", *interfaces)
            print_row("---", "---", "---", *["---:"] * len(interfaces))
            for name in names:
                feature = FEATURES[name]
                print_row(name, feature.title, feature.size, *(cell(feature, each) for each in interfaces.values()))


if __name__ == "__main__":
    main()
