"""Network cameras on loopback that show the rendered eye and ask for a password."""

import base64
import json
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import av
import cv2
import numpy as np

from irisgate.capture.sources.rendered_eye import render_still

USER, PASSWORD = "viewer", "s3cret@#9x"
RATE = 30


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _pictures(stop: threading.Event) -> Generator[np.ndarray]:
    for number in count():
        yield render_still(seed=number).pixels
        if stop.wait(1 / RATE):
            return


@contextmanager
def mjpeg_camera(port: int) -> Generator[str]:
    """Serves until the block ends, and gives its URL."""
    stop = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.headers["Authorization"] != "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode():
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="camera"')
                self.end_headers()
                return
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(ConnectionError):
                for picture in _pictures(stop):
                    jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
                    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
                    self.wfile.write(part % (len(jpeg), jpeg))

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://{USER}:{PASSWORD}@127.0.0.1:{port}/video"
        finally:
            stop.set()
            server.shutdown()


@contextmanager
def rtsp_camera(port: int) -> Generator[str]:
    """MediaMTX, which must be on PATH, relaying H.264 with a key frame each second. Gives its URL once it has video."""
    settings = {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": USER, "pass": PASSWORD, "permissions": [{"action": "read"}]},
        ],
        "paths": {"eye": {}},
    }
    stop, ready = threading.Event(), threading.Event()
    publisher = threading.Thread(target=_publish, args=(f"rtsp://127.0.0.1:{port}/eye", ready, stop), daemon=True)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "mediamtx.yml")).write_text(json.dumps(settings))
        with subprocess.Popen(["mediamtx", path], cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                _wait_for_listener(server, port)
                publisher.start()
                if not ready.wait(60):
                    raise TimeoutError("MediaMTX took no video")
                yield f"rtsp://{USER}:{PASSWORD}@127.0.0.1:{port}/eye"
            finally:
                stop.set()
                server.kill()
    publisher.join()


def _wait_for_listener(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise ChildProcessError("MediaMTX did not start")


def _publish(url: str, ready: threading.Event, stop: threading.Event) -> None:
    with suppress(av.FFmpegError), av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as output:
        options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "20", "g": str(RATE), "threads": "1"}
        stream = output.add_stream("libx264", RATE, options)
        for number, picture in enumerate(_pictures(stop)):
            frame = av.VideoFrame.from_ndarray(picture, "gray")
            frame = frame.reformat(format="yuv420p", src_color_range="JPEG", dst_color_range="MPEG")
            frame.pts = number
            output.mux(stream.encode(frame))
            ready.set()


CAMERAS = {"mjpeg": mjpeg_camera, "rtsp": rtsp_camera}
