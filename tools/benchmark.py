"""Time every feature through every interface, beside the peers. Run it on a quiet machine.

python -m tools.benchmark DATA SAMPLES [--only PART]...
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

GALLERY_SIZES = (100, 10_000, 1_000_000)
PARTS = ("stream", "commands", "browser", "matcher", "stages", "frames", "one-thread-peer", "open-iris")


def main(
    data: Path, samples: Path, only: Annotated[list[str] | None, typer.Option(help=", ".join(PARTS))] = None
) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # as the commands do, before numpy loads
    data, samples = data.resolve(), samples.resolve()
    clip = samples / "eyeloop_human_3blink.mp4"
    for part in only or PARTS:
        match part:
            case "stream":
                _tool("speed.stream", "--clip", clip)
            case "browser":
                _tool("speed.display", clip)
            case "matcher":
                for size in GALLERY_SIZES:
                    _tool("speed.matcher", data, "--templates", size)
            case "one-thread-peer":  # its threads spin while they wait, and that counts as its CPU in "frames"
                print("\nWith `pupil-detectors` held to one thread:")
                _tool("benchmark", data, samples, "--only", "frames", OPENCV_FOR_THREADS_NUM="1")
            case "commands" | "stages" | "frames" | "open-iris":
                from tools.speed.commands import commands
                from tools.speed.frames import frames, open_iris, stages

                {"commands": commands, "stages": stages, "frames": frames, "open-iris": open_iris}[part](data, samples)
            case _:
                raise typer.BadParameter(f"{part} is not one of {', '.join(PARTS)}")


def _tool(name: str, *arguments: object, **variables: str) -> None:
    print(flush=True)
    subprocess.run(
        [sys.executable, "-m", f"tools.{name}", *map(str, arguments)], check=True, env=os.environ | variables
    )


if __name__ == "__main__":
    typer.run(main)
