"""What a whole run costs: overhead, rate, latency, launch, memory and idling. Linux only; run it on a quiet machine.

python -m tools.speed.stream [--clip VIDEO] [--seconds 10] [--only overhead rate ...]
"""

import argparse
import signal
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import av
import msgpack
import numpy as np
import psutil

from irisgate.capture.sources.demo import demo_eye
from irisgate.capture.sources.opening import open_source
from irisgate.configs.settings import Settings
from irisgate.configs.source import SourceSettings
from tools.rigs.stream_servers import free_port, mjpeg_camera
from tools.rigs.watched_run import WatchedRun, read_lines, wait_until
from tools.speed.figures import median_and_range
from tools.speed.peer import pupil_detector

LIVE_RATE = 60
FOR_EVER = ("--loop", 10**9)
ROUNDS = 9
TURNS_A_FIGURE = 4  # a turn takes this part of --seconds


def write_video(path: Path, frames: int) -> Path:
    """The start of the demo, as H.264."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", LIVE_RATE, {"preset": "veryfast", "crf": "20", "threads": "1"})
        for number in range(frames):
            picture = av.VideoFrame.from_ndarray(demo_eye(number).pixels, "gray")
            container.mux(
                stream.encode(picture.reformat(format="yuv420p", src_color_range="JPEG", dst_color_range="MPEG"))
            )
        container.mux(stream.encode())
    return path


def overhead(clip: Path, seconds: float, folder: Path) -> Iterator[str]:
    """A run's CPU, less that of the same work in one plain loop. The two take turns."""
    turn = seconds / TURNS_A_FIGURE
    rounds = [(_plain_loop(clip, turn), _to_subscriber(clip, turn, folder)[1]) for _ in range(ROUNDS)]
    for role in ("capture", "run", "worker"):
        plain, whole = (statistics.median(pair[side][role] for pair in rounds) for side in (0, 1))
        yield f"CPU a frame, {role}: {whole:.2f} ms, of which the work itself {plain:.2f} ms"
    extra = [sum(whole.values()) - sum(plain.values()) for plain, whole in rounds]
    yield f"ms of CPU a frame for slots, pool and wire: {median_and_range(extra)}"


def rate(clip: Path, seconds: float, folder: Path) -> Iterator[str]:
    """Beside a loop that decodes on one thread and runs `pupil-detectors`. The two take turns."""
    turn = seconds / TURNS_A_FIGURE
    if not find_spec("pupil_detectors"):
        yield f"frames a second, file to templates at a subscriber: {_to_subscriber(clip, seconds, folder)[0]:.0f}"
        yield "install pupil-detectors for the ratio to its loop"
        return
    ours, theirs = np.transpose(
        [(_to_subscriber(clip, turn, folder)[0], _peer_loop(clip, turn)) for _ in range(ROUNDS)]
    )
    yield f"frames a second, file to templates at a subscriber: {median_and_range(ours, 0)}"
    yield f"frames a second, decoding and pupil-detectors: {median_and_range(theirs, 0)}"
    yield f"  ratio {median_and_range(ours / theirs)}"


def live(clip: Path, seconds: float, folder: Path) -> Iterator[str]:
    count = sum(1 for _ in open_source(str(clip), SourceSettings()).frames)
    np.save(times := folder / "times.npy", np.arange(count) / LIVE_RATE)
    options = "--realtime", "--timestamps", times, "--record", folder / "recording", "--display", "--wait-for", 1
    with WatchedRun(folder, clip, *FOR_EVER, *options, "--workers", 2) as run:
        roles, used = _roles(run), {}
        results, delays = run.subscribe("result", "end"), []
        while len(delays) < seconds * LIVE_RATE:
            captured = msgpack.unpackb(results.recv_multipart()[1])["captured"]
            delays.append((time.monotonic() - captured) * 1000)
            if len(delays) == 1:
                used = {role: _cpu(members) for role, members in roles.items()}
        spent = {role: (_cpu(members) - used[role]) / len(delays) * 1000 for role, members in roles.items()}
        dropped, memory = run.status()["dropped"], _pss(run)
    median, tail = np.percentile(delays, [50, 99])
    yield f"live at {LIVE_RATE} a second, recorder and display on: median {median:.1f} ms, p99 {tail:.1f} ms"
    yield f"  {len(delays)} frames came and {dropped} were dropped; PSS {memory:.0f} MB"
    yield "  CPU a frame: " + ", ".join(f"{role} {cost:.2f} ms" for role, cost in spent.items())


def launch(clip: Path, _seconds: float, folder: Path) -> Iterator[str]:
    waits = []
    for number in range(5):
        results = folder / f"launch-{number}.jsonl"
        with WatchedRun(folder, clip, "--jsonl", results) as run:
            wait_until(lambda: read_lines(results))  # noqa: B023
            waits.append(time.monotonic() - run.began)
    yield f"seconds from launch to first result: {median_and_range(waits)}"


def memory(clip: Path, seconds: float, folder: Path) -> Iterator[str]:
    with WatchedRun(folder, clip, *FOR_EVER, "--workers", 2) as run:
        run.status(lambda status: status["frames"] > 100 * seconds)
        resident = sum(process.memory_info().rss for process in run.family()) / 1e6
        yield f"two workers, all processes: PSS {_pss(run):.0f} MB (sum of RSS {resident:.0f} MB)"


def outage(_clip: Path, seconds: float, folder: Path) -> Iterator[str]:
    """A network camera's server goes away, and comes back."""
    port, results = free_port(), folder / "outage.jsonl"
    camera = mjpeg_camera(port)
    with WatchedRun(folder, camera.__enter__(), "--jsonl", results, "--record", folder / "gap", "--display") as run:
        run.status(lambda status: status["frames"] > 30)
        camera.__exit__(None, None, None)
        run.status(lambda status: status["source_state"] == "reconnecting")
        before, used = len(read_lines(results)), _cpu(run.family())
        time.sleep(seconds)
        yield f"a source with no frames: {(_cpu(run.family()) - used) / seconds:.1%} of a core"
        with mjpeg_camera(port):
            back = time.monotonic()
            wait_until(lambda: len(read_lines(results)) > before)
            yield f"results resume {time.monotonic() - back:.2f} s after the server returns"
            run.process.send_signal(signal.SIGINT)
            run.wait()


def _plain_loop(clip: Path, seconds: float) -> dict[str, float]:
    """Milliseconds of CPU a frame, under the name of the process that does each step in a run."""
    import cv2
    from threadpoolctl import threadpool_limits

    from irisgate.pipeline.gate.tracking import Gate
    from irisgate.pipeline.process import process, warm_up

    cv2.setNumThreads(1)  # as in a run; threads that spin while they wait would count as work
    threadpool_limits(1)
    settings = Settings().pipeline
    warm_up(settings)
    gate, spent, count = Gate(settings), Counter(), 0
    with closing(open_source(str(clip), SourceSettings(loop=10**9)).frames) as frames:
        while spent.total() < 1.5 * seconds:  # about as many frames as two workers get through
            began = time.process_time()
            frame = next(frames)
            decoded = time.process_time()
            verdict = gate.check(frame)
            gated = time.process_time()
            process(frame, settings, verdict)
            spent.update(capture=decoded - began, run=gated - decoded, worker=time.process_time() - gated)
            count += 1
    return {role: total / count * 1000 for role, total in spent.items()}


def _peer_loop(clip: Path, seconds: float) -> float:
    """Frames a second."""
    detector, count, began = pupil_detector(), 0, time.monotonic()
    with closing(open_source(str(clip), SourceSettings(loop=10**9)).frames) as frames:
        while time.monotonic() - began < seconds:
            detector.detect(next(frames).pixels)
            count += 1
    return count / (time.monotonic() - began)


def _to_subscriber(clip: Path, seconds: float, folder: Path) -> tuple[float, dict[str, float]]:
    """Frames a second, and milliseconds of CPU a frame by process."""
    with WatchedRun(folder, clip, *FOR_EVER, "--workers", 2, "--wait-for", 1) as run:
        roles = _roles(run)
        socket = run.subscribe("result", "template", "end")
        socket.recv_multipart()
        began, count, used = time.monotonic(), 0, {role: _cpu(members) for role, members in roles.items()}
        while time.monotonic() - began < seconds:
            count += socket.recv_multipart()[0] == b"result"
        spent = {role: (_cpu(members) - used[role]) / count * 1000 for role, members in roles.items()}
        return count / (time.monotonic() - began), spent


def _roles(run: WatchedRun) -> dict[str, list[psutil.Process]]:
    children = run.status()["processes"]
    return {"run": [run.process]} | {role: list(map(psutil.Process, pids)) for role, pids in children.items()}


def _cpu(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def _pss(run: WatchedRun) -> float:
    return sum(process.memory_full_info().pss for process in run.family()) / 1e6


# Memory first: once this process has loaded the libraries too, it takes a share of their pages off the run's PSS.
FIGURES: dict[str, Callable[[Path, float, Path], Iterator[str]]] = {
    figure.__name__: figure for figure in (memory, launch, live, outage, rate, overhead)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clip", type=Path, help="a video of an eye; otherwise the demo as H.264")
    parser.add_argument("--seconds", type=float, default=10, help="for each figure")
    parser.add_argument("--only", nargs="+", choices=FIGURES, default=FIGURES)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clip = arguments.clip or write_video(Path(folder, "demo.mp4"), 300)
        for name in arguments.only:
            for line in FIGURES[name](clip, arguments.seconds, Path(folder)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
