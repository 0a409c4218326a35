"""A camera on loopback that shows whichever rendered eye it is told to, for driving a kiosk."""

import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from threading import Thread
from typing import Self

import cv2

from irisgate.capture.sources.rendered_eye import render_still

RATE = 15


@cache
def _jpeg(person: int, **pose: float) -> bytes:
    return cv2.imencode(".jpg", render_still(person, **pose).pixels)[1].tobytes()


class StagedCamera(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Viewer)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.show(0)

    def show(self, person: int, **pose: float) -> None:
        # Several pictures, since one that never changes is taken for a frozen camera.
        self.pictures = [_jpeg(person, **pose, seed=seed) for seed in range(3)]

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Viewer(BaseHTTPRequestHandler):
    server: StagedCamera

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=eye")
        self.end_headers()
        with suppress(ConnectionError):
            for turn in cycle(range(3)):
                jpeg = self.server.pictures[turn]
                self.wfile.write(
                    b"--eye\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
                )
                time.sleep(1 / RATE)

    def log_message(self, format: str, *args: object) -> None:
        pass
