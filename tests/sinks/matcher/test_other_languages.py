import base64
import json
import shutil
import subprocess
from pathlib import Path

import pytest

import irisgate
from irisgate.pipeline.templates.compare import align
from irisgate.pipeline.templates.template import LAYOUTS, Template
from tools.rigs.stream_servers import free_port

DOCS = Path(__file__).parents[3] / "docs"
GOLDEN = json.loads((DOCS / "golden-templates.json").read_text())
needs_node = pytest.mark.skipif(not shutil.which("node") or not shutil.which("npm"), reason="needs node and npm")


def golden(name):
    fields = GOLDEN["templates"][name]
    return Template.from_bytes(fields["version"], base64.b64decode(fields["code"]), base64.b64decode(fields["mask"]))


def test_the_golden_distances_hold():
    assert GOLDEN["layouts"] == {version: layout._asdict() for version, layout in LAYOUTS.items()}
    for pair in GOLDEN["pairs"]:
        assert align(golden(pair["a"]), golden(pair["b"])) == (pytest.approx(pair["distance"], abs=1e-9), pair["shift"])


@needs_node
def test_node_reproduces_them():
    printed = subprocess.check_output(["node", DOCS / "node" / "check.mjs"]).splitlines()
    expected = [pair["distance"] for pair in GOLDEN["pairs"]]
    assert [json.loads(line)["distance"] for line in printed] == pytest.approx(expected, abs=1e-9)


@needs_node
def test_the_node_client_reads_a_live_stream(irisgate_command, tmp_path):
    shutil.copy(DOCS / "golden-templates.json", tmp_path)
    folder = shutil.copytree(DOCS / "node", tmp_path / "node")
    install = [
        shutil.which("npm"),
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--prefer-offline",
        "--fetch-retries=0",
    ]
    if subprocess.run(install, cwd=folder, capture_output=True, timeout=240).returncode:
        pytest.skip("npm could not install zeromq and @msgpack/msgpack")
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    run = [*irisgate_command, "run", "demo", "--end", "0.2", "--workers", "1", "--publish", endpoint, "--wait-for", "2"]
    with (
        subprocess.Popen(["node", "client.mjs", endpoint], cwd=folder, stdout=subprocess.PIPE) as client,
        subprocess.Popen(run) as publisher,
        irisgate.Subscriber(endpoint, "template", timeout=120, connect_timeout=120) as stream,
    ):
        try:
            templates = [message.template() for message in stream]
            printed = client.communicate(timeout=60)[0].splitlines()
            assert (publisher.wait(60), len(templates)) == (0, 6)
        finally:
            client.kill()
            publisher.kill()
    expected = [irisgate.compare(template, templates[0]) for template in templates]
    assert [json.loads(line)["distance"] for line in printed] == pytest.approx(expected, abs=1e-9)
