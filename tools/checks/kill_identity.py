"""Kill the enrolling side or the matcher at random moments, then check that both hold what was acknowledged.

    python -m tools.checks.kill_identity [--kills 50] [--kiosk]

With `--kiosk` the enrolling side is `irisgate kiosk` on the demo. A kiosk spends nearly all its time looking, so by
default it is the kiosk's storage alone, enrolling and removing without a pause: most kills then land inside a change.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from irisgate import Gallery
from irisgate.configs.settings import Settings
from irisgate.sinks.gallery.entries import EyeEntry
from irisgate.sinks.kiosk.registry import Registry
from irisgate.sinks.matcher.client import MatcherClient
from irisgate.sinks.matcher.courier import deliver_oldest
from tools.rigs.identity_services import KioskService, MatcherService, Service
from tools.rigs.stream_servers import free_port
from tools.rigs.synthetic_templates import random_template


def keep_enrolling(path: str, endpoint: str, first: int) -> None:
    with Gallery(path) as gallery, closing(Registry(gallery, Settings(), endpoint, None)) as registry:
        for person in count(first):
            eyes = [EyeEntry((random_template(2 * person + n),), side) for n, side in enumerate(("left", "right"))]
            gallery.enroll_eyes(str(person), eyes)
            print("enrolled", person, flush=True)
            if person % 3 == 0 and person - 2 >= first:
                print("removing", person - 2, flush=True)
                registry.remove(str(person - 2))
                print("removed", person - 2, flush=True)
            time.sleep(0.002)  # lets the courier have the gallery


def _storage_round(local: Path, matcher: MatcherService, number: int, chance: random.Random) -> dict[str, str]:
    with Service("tools.checks.kill_identity", "--enroll", local, matcher.endpoint, 100_000 * number) as enrolling:
        said = [f"enrolled {enrolling.read_after('enrolled ')}"]
        time.sleep(chance.uniform(0, 0.3))
        if number % 2:
            matcher.kill()
            time.sleep(chance.uniform(0, 0.05))
        said += enrolling.kill()[0].split("\n")[:-1]
    return {person: word for word, person in map(str.split, said)}


def _kiosk_round(local: Path, matcher: MatcherService, number: int, chance: random.Random) -> dict[str, str]:
    person = str(number)

    def enrolled_within(seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not (found := any(one["id"] == person for one in kiosk.command("people")["people"])):
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        return found

    with KioskService(f"demo:{number}", local, "--matcher", matcher.endpoint) as kiosk:
        kiosk.command("start", id=person, eyes="left")
        # Half the kills come during the capture, and half just as it has been stored, however slow the machine.
        enrolled = enrolled_within(chance.choice((chance.uniform(0, 2), 60)))
        if number % 2:
            matcher.kill()
            enrolled = enrolled_within(chance.uniform(0, 3))
    return {person: "enrolled"} if enrolled else {}


def kill_and_check(folder: Path, kills: int, kiosk: bool = False) -> dict[str, int]:
    """Odd rounds kill the matcher, and then the enrolling side; even rounds only the enrolling side."""
    local, central, chance = folder / "kiosk.db", folder / "matcher.db", random.Random(0)
    options, said = ("--listen", f"tcp://127.0.0.1:{free_port()}"), {}
    matcher = MatcherService(central, *options)
    try:
        for number in range(kills):
            said |= (_kiosk_round if kiosk else _storage_round)(local, matcher, number, chance)
            if number % 2:
                matcher = MatcherService(central, *options)
        with Gallery(local) as gallery, closing(MatcherClient(matcher.endpoint)) as client:
            while deliver_oldest(gallery.outbox, client):
                pass
    finally:
        with suppress(ValueError):
            matcher.kill()

    faults = Counter(dict.fromkeys(("lost", "revived", "doubled", "half stored", "refused", "unequal"), 0))
    contents = []
    for path in (local, central):
        with Gallery(path) as gallery:
            people = gallery.people()
            faults["lost"] += sum(word == "enrolled" and person not in people for person, word in said.items())
            faults["revived"] += sum(word == "removed" and person in people for person, word in said.items())
            enrollments = Counter((row["id"], row["side"]) for row in gallery.audit() if row["action"] == "enroll")
            faults["doubled"] += sum(times > 1 for times in enrollments.values())
            faults["refused"] += sum(row["action"].startswith("refuse") for row in gallery.audit())
            eyes = {person: gallery.eyes(person) for person in people}
            faults["half stored"] += sum(len(entries) != (1 if kiosk else 2) for entries in eyes.values())
            faults["half stored"] += gallery.database.value("PRAGMA integrity_check") != "ok"
            contents.append({(p, e.key, e.templates[0].code.tobytes()) for p, entries in eyes.items() for e in entries})
    faults["unequal"] = len(contents[0] ^ contents[1])
    return {"acknowledged": len(said), **faults}


def main() -> None:
    if sys.argv[1:2] == ["--enroll"]:
        keep_enrolling(sys.argv[2], sys.argv[3], int(sys.argv[4]))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--kiosk", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        counts = kill_and_check(Path(folder), arguments.kills, arguments.kiosk)
    print(counts)
    sys.exit(not counts.pop("acknowledged") or any(counts.values()))


if __name__ == "__main__":
    main()
