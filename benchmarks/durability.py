"""What a knowledge base survives, and whether its size slows an answer: python -m benchmarks.durability"""

import multiprocessing
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import nnes
from nnes.model.record import CasesInMemory
from nnes.tables.table import Table

KILLS, FULL_DISKS, EXPERTS, CASES, ASKS = 200, 20, 1000, 1_000_000, 9
NAME = "made-up"
FORMAT_1 = Path(__file__).parents[1] / "tests" / "samples" / "knowledge-1.db"

# Each writer is a real process. Forking them from one that has done its imports makes hundreds affordable.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["nnes.knowledge.store", "nnes.tables.columns"])


def made_up_cases(rows: int, seed: int) -> pl.DataFrame:
    facts = np.random.default_rng(seed).normal(size=(10, rows)).round(4)
    answers = pl.Series(["low", "high"]).gather((facts[0] + facts[1] > 0).astype(int))
    return pl.DataFrame({f"x{index}": row for index, row in enumerate(facts)} | {"level": answers})


def with_cases(expert: nnes.Expert, rows: int, seed: int) -> nnes.Expert:
    """The same weights over other cases: it is storing that is measured here, not learning."""
    cases = CasesInMemory(Table(made_up_cases(rows, seed)), {})
    return replace(expert, cases=cases, record=replace(expert.record, rows=rows))


def small_expert() -> nnes.Expert:
    return nnes.learn(made_up_cases(200, 0), effort="quick")


def save(location: Path | str, expert: nnes.Expert, name: str = NAME, most_bytes: int | None = None) -> None:
    if most_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    try:
        nnes.KnowledgeBase(location).save(name, expert)
    except nnes.Error:
        sys.exit(2)


def start(*arguments: Any) -> Any:
    process = processes.Process(target=save, args=arguments)
    process.start()
    return process


def outcome(kb: nnes.KnowledgeBase, expert: nnes.Expert) -> str:
    """What became of a second version, which is then cleared away for the next trial."""
    if kb.check().faults or kb.versions(NAME)[0].version != 1:
        return "damaged"
    found = kb.load(NAME)
    if found.version == 1:
        return "absent"
    whole = found.require_cases("This").table().frame.equals(expert.require_cases("This").table().frame)
    kb.remove(f"{NAME}@{found.version}")
    return "whole" if whole and np.array_equal(found.network.weights, expert.network.weights) else "damaged"


def killed_saves(path: Path, expert: nnes.Expert) -> Iterator[tuple[nnes.Expert, bool]]:
    """Kill writers at random moments, from when their journal appears until about when it would go.

    Yields what each was saving, and whether it was killed before it had finished.
    """
    journal, rng, lasts = Path(f"{path}-journal"), np.random.default_rng(0), 0.0
    while True:
        larger = with_cases(expert, 20_000, int(rng.integers(2**32)))
        journal.unlink(missing_ok=True)  # an empty one may be left, which SQLite ignores
        writer = start(path, larger)
        while writer.is_alive() and not journal.exists():
            time.sleep(0.0002)
        began = time.perf_counter()
        writer.join(rng.uniform(0, lasts) if lasts else None)
        writer.kill()
        writer.join()
        if writer.exitcode not in (0, -9):
            raise RuntimeError("A writer failed by itself.")
        lasts = lasts or time.perf_counter() - began
        yield larger, bool(writer.exitcode)


def kills(path: Path, expert: nnes.Expert, count: int) -> Counter[str]:
    kb, outcomes, saves = nnes.KnowledgeBase(path), Counter[str](), killed_saves(path, expert)
    kb.save(NAME, expert)
    while outcomes.total() < count:
        larger, killed = next(saves)
        if (result := outcome(kb, larger)) == "damaged" or killed:
            outcomes[result] += 1
    return outcomes


def killed_migrations(path: Path, expert: nnes.Expert, count: int) -> Counter[str]:
    """Kill the first write to a file of format 1. It must be as it was, or have every old row and the new version."""
    kb, outcomes, saves = nnes.KnowledgeBase(path), Counter[str](), killed_saves(path, expert)
    before = dump(shutil.copy(FORMAT_1, path))
    while outcomes.total() < count:
        shutil.copy(FORMAT_1, path)
        _, killed = next(saves)
        sound, after = not kb.check().faults, dump(path)
        migrated = before - after == {'INSERT INTO "nnes" VALUES(1);'} and NAME in kb.names()
        result = "absent" if sound and after == before else "whole" if sound and migrated else "damaged"
        if result == "damaged" or killed:
            outcomes[result] += 1
    return outcomes


def dump(path: Path) -> set[str]:
    """The statements that would make a file's tables and rows."""
    with closing(sqlite3.connect(path)) as connection:
        return set(connection.iterdump())


def full_disks(path: Path, expert: nnes.Expert, count: int) -> Counter[str]:
    """The system refuses each writer's bytes past a limit, which ranges from very little to more than enough."""
    kb, outcomes = nnes.KnowledgeBase(path), Counter[str]()
    kb.save(NAME, expert)
    for trial, most_bytes in enumerate(np.geomspace(10_000, 5_000_000, count).astype(int).tolist()):
        larger = with_cases(expert, 20_000, trial + 1)
        writer = start(path, larger, NAME, most_bytes)
        writer.join()
        result = outcome(kb, larger)
        outcomes[result if (result, writer.exitcode) in (("whole", 0), ("absent", 2)) else "damaged"] += 1
    return outcomes


def ask_times(folder: Path, expert: nnes.Expert) -> dict[str, float]:
    """The median seconds of `nnes ask` as a whole process, taking the knowledge bases in turn."""
    stocks = {
        "one expert": {NAME: expert},
        f"{EXPERTS:,} experts": {NAME: expert} | {f"other-{number}": expert for number in range(1, EXPERTS)},
        f"{CASES:,} cases": {NAME: with_cases(expert, CASES, 1)},
    }
    times: dict[str, list[float]] = {stock: [] for stock in stocks}
    for stock, experts in stocks.items():
        for name, each in experts.items():
            save(folder / stock, each, name)
    for stock in list(stocks) * ASKS:
        began = time.perf_counter()
        line = [sys.executable, "-m", "nnes", "ask", NAME, "x0=1", "--kb", str(folder / stock)]
        subprocess.run(line, check=True, capture_output=True)
        times[stock].append(time.perf_counter() - began)
    return {stock: statistics.median(each) for stock, each in times.items()}


def main() -> None:
    expert = small_expert()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| Mishap inside a save | Trials | Version absent | Version whole | Damaged |\n|---|--:|--:|--:|--:|")
        for mishap, trial, count in (
            ("SIGKILL", kills, KILLS),
            ("SIGKILL, migrating from format 1", killed_migrations, KILLS),
            ("No room (file size limit)", full_disks, FULL_DISKS),
        ):
            seen = trial(folder / mishap, expert, count)
            print(f"| {mishap} | {count} | {seen['absent']} | {seen['whole']} | {seen['damaged']} |", flush=True)
        print("\n| Knowledge base | MB | `nnes ask`, s | Ratio |\n|---|--:|--:|--:|")
        times = ask_times(folder, expert)
        for stock, seconds in times.items():
            size = (folder / stock).stat().st_size / 1e6
            print(f"| {stock} | {size:.1f} | {seconds:.3f} | {seconds / times['one expert']:.2f} |")


if __name__ == "__main__":
    main()
