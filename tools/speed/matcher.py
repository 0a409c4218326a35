"""A running matcher's time and memory with a large gallery, and what its first pass misses.

    python -m tools.speed.matcher ~/iris-data [--templates 1000000]

The gallery has a real image of each lamp/test eye among strangers that are pieced together from arcs of lamp/train
templates, so that they have real masks and a real iris's texture. It takes 2.7 kB of temporary disk for each.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from irisgate import Gallery
from irisgate.configs.settings import Settings
from irisgate.pipeline.templates.template import Template
from irisgate.sinks.gallery import tables
from irisgate.sinks.gallery.entries import EyeEntry
from irisgate.sinks.gallery.index import Block
from irisgate.sinks.gallery.records import TemplateRecord
from irisgate.sinks.gallery.threshold import least_evidence, same_eye
from irisgate.sinks.matcher.client import MatcherClient
from irisgate.sinks.matcher.requests import Identify
from tools.rigs.enrolled_stills import results_by_eye
from tools.rigs.identity_services import MatcherService

ARCS = 4


def templates_by_eye(split: Path) -> dict[str, list[Template]]:
    results = results_by_eye(split, Settings())
    return {eye: [one for result in seen for one in result.templates[:1]] for eye, seen in results.items()}


def strangers(pool: list[Template], count: int) -> Iterator[Template]:
    chance, version = np.random.default_rng(0), pool[0].version
    codes, masks = (np.array([np.split(getattr(one, part), ARCS) for one in pool]) for part in ("code", "mask"))
    for picks in chance.integers(len(pool), size=(count, ARCS)):
        yield Template(version, codes[picks, range(ARCS)].ravel(), masks[picks, range(ARCS)].ravel())


def count_misses(templates: list[Template]) -> None:
    """Every pair of real templates, at the thresholds of small and of large galleries."""
    block = Block(len(templates[0].code))
    codes, masks = (tuple(getattr(one, part).tobytes() for one in templates) for part in ("code", "mask"))
    block.append(tuple(range(1, len(templates) + 1)), codes, masks)
    for size in (10**3, 10**6):
        rate, matches, missed = 1e-4 / size, 0, 0
        for probe in templates:
            thorough, quick = (block.search(probe, least_evidence(probe.version, rate), way) for way in (True, False))
            eyes = {found.eye for found in thorough if found.score and same_eye(probe, found.template, rate)}
            matches, missed = matches + len(eyes), missed + len(eyes - {found.eye for found in quick})
        print(f"threshold of a gallery of {size:,}: the first pass misses {missed} of {matches:,} matches")


def time_searches(path: Path, probes: list[Template]) -> None:
    began = time.perf_counter()
    with (
        MatcherService(path, "--listen", "tcp://127.0.0.1:*") as matcher,
        closing(MatcherClient(matcher.endpoint)) as client,
    ):
        print(f"start: {time.perf_counter() - began:.1f} s")
        process, decisions = psutil.Process(matcher.process.pid), []
        for exhaustive in (False, True):
            times, cpu = [], sum(process.cpu_times()[:2])
            decisions.append([])
            for probe in probes:
                began = time.perf_counter()
                reply = client.ask(Identify(templates=[TemplateRecord.of(probe)], exhaustive=exhaustive), 60)
                times.append(time.perf_counter() - began)
                decisions[-1].append((reply["outcome"], reply["id"]))
            cpu = (sum(process.cpu_times()[:2]) - cpu) / len(probes)
            kind = "exhaustive" if exhaustive else "with the first pass"
            print(f"{kind}: median {np.median(times):.4f} s, longest {max(times):.4f} s, mean CPU {cpu:.4f} s")
        matches = sum(outcome == "match" for outcome, _ in decisions[1])
        equal = sum(a == b for a, b in zip(*decisions, strict=True))
        print(f"equal decisions: {equal} of {len(probes)}; {matches} matches")
        print(f"memory: {process.memory_info().rss / 1e6:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--templates", type=int, default=1_000_000)
    arguments = parser.parse_args()
    train, test = (templates_by_eye(arguments.data / "lamp" / split) for split in ("train", "test"))
    count_misses([one for seen in test.values() for one in seen])
    pool = [one for seen in train.values() for one in seen]
    with tempfile.TemporaryDirectory() as folder:
        with Gallery(path := Path(folder, "large.db")) as gallery, gallery.database.transaction(write=True):
            for number, template in enumerate(strangers(pool, arguments.templates - len(test))):
                tables.insert_eye(gallery.database, str(number), EyeEntry((template,)))
            for eye, seen in test.items():
                tables.insert_eye(gallery.database, eye, EyeEntry((seen[0],)))
        print(f"{arguments.templates:,} templates: {arguments.templates * 2 * pool[0].code.nbytes / 1e6:,.0f} MB")
        time_searches(path, [seen[-1] for seen in test.values()])


if __name__ == "__main__":
    main()
