"""A matcher and a kiosk as real processes, started as a user starts them."""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Any, Self


class Service:
    def __init__(self, *arguments: object) -> None:
        command = [sys.executable, "-m", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, **pipes, encoding="utf-8", cwd=Path(__file__).parents[2])

    def read_after(self, words: str, stream: str = "stdout") -> str:
        """The rest of the next line that holds `words`."""
        for line in getattr(self.process, stream):
            if words in line:
                return line.partition(words)[2].strip()
        raise RuntimeError(f"it ended before saying {words!r}: {self.kill()}")

    def kill(self) -> tuple[str, str]:
        """Returns what it wrote that has not been read."""
        self.process.kill()
        self.process.wait()
        with self.process.stdout as out, self.process.stderr as errors:
            return out.read(), errors.read()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self.process.stdout.closed:
            self.kill()


class MatcherService(Service):
    def __init__(self, gallery: Path, *options: object) -> None:
        super().__init__("irisgate", "matcher", "--gallery", gallery, *options)
        self.endpoint = self.read_after("listening on ", "stderr")


class KioskService(Service):
    def __init__(self, source: object, gallery: Path, *options: object) -> None:
        super().__init__("irisgate", "kiosk", source, "--gallery", gallery, *options)
        self.person, self.operator = self.read_after("person: "), self.read_after("operator: ")

    def command(self, action: str, **fields: object) -> Any:
        body = json.dumps({"action": action, **fields}).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.operator.replace("?", "/command?"), body, timeout=60) as reply:
            return json.load(reply)
