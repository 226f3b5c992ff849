"""Each command on a plain, a wide, a long and a many-class table: python -m benchmarks.scaling [--only TABLE] [--small]

Every figure is a whole process, as a user runs it.
"""

import argparse

from benchmarks.tables import show
from benchmarks.timing import NNES, process, workbench
from benchmarks.workloads import synthetic

# Rows, columns and classes. Each of the others outgrows the plain table in one way.
SIZES = {"plain": (4000, 20, 5), "wide": (4000, 1000, 5), "long": (1_000_000, 20, 5), "many-class": (4000, 20, 200)}
SHRINKING = 20  # of the rows, for --small
NEW_CASES = 100


def costs(name, rows, columns, classes):
    """What each job costs on one table. The order matters: `teach` makes the version that `diff` compares."""
    synthetic(rows, columns, classes).write_csv(table := f"{name}.csv")
    (new := synthetic(NEW_CASES, columns, classes, seed=1)).write_csv("new.csv")
    facts = new[:, :-1].row(0, named=True)
    jobs = {
        "learn": ["learn", table],
        "ask --explain": ["ask", name, "--explain", *(f"{attribute}={value}" for attribute, value in facts.items())],
        "consult, ten replies": ["consult", name],
        "rules": ["rules", name],
        "evaluate, on its table": ["evaluate", name, table],
        f"teach, {NEW_CASES} cases": ["teach", name, "new.csv"],
        "diff": ["diff", f"{name}@1", f"{name}@2"],
        "export": ["export", name, "-o", f"{name}.yaml"],
        "export --with-cases": ["export", name, "-o", f"{name}-whole.yaml", "--with-cases"],
        "export as ONNX": ["export", name, "-o", f"{name}.onnx"],
    }
    return {job: process(NNES, *words, typed="0.1\n" * 10) for job, words in jobs.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SIZES, help="Time one table; repeatable")
    parser.add_argument("--small", action="store_true", help="Fewer rows, for a quick try")
    given = parser.parse_args()
    with workbench():
        for name in given.only or SIZES:
            rows, columns, classes = SIZES[name]
            rows //= SHRINKING if given.small else 1
            lines = [
                [job, cost.seconds, round(cost.megabytes)] for job, cost in costs(name, rows, columns, classes).items()
            ]
            show(f"{name}: {rows:,} rows, {columns:,} columns, {classes} classes", ["Job", "Seconds", "MB"], lines)


if __name__ == "__main__":
    main()
