import ast
import importlib.metadata
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = {"errors": 0, "configs": 1, "capture": 2, "pipeline": 3, "sinks": 4, "evaluation": 4, "cli": 5}
PACKAGES = [ROOT / name for name in LAYERS if name != "errors"]
SHIPPED = [
    path.relative_to(ROOT)
    for path in (*ROOT.glob("*.py"), *(path for package in PACKAGES for path in package.rglob("*.*")))
    if "__pycache__" not in path.parts
]


def imports_of(path):
    package = ".".join(("irisgate", *path.parent.parts))
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield importlib.util.resolve_name("." * node.level + (node.module or ""), package).split(".")
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def modules():
    return (path for path in SHIPPED if path.suffix == ".py" and len(path.parts) > 1)


def test_imports_run_one_way():
    backwards = [
        (str(path), ".".join(name))
        for path in modules()
        for name in imports_of(path)
        if name[0] == "irisgate" and name[1:] and name[1] != path.parts[0] and LAYERS[name[1]] >= LAYERS[path.parts[0]]
    ]
    assert backwards == []


def test_in_the_pipeline_only_the_stream_knows_of_processes_and_sockets():
    plain = (path for path in modules() if path.parts[0] == "pipeline" and path.parts[1] != "stream")
    assert [path for path in plain for name in imports_of(path) if name[0] in ("zmq", "multiprocessing")] == []


def test_the_command_line_starts_without_the_heavy_libraries():
    program = "import sys, irisgate.cli.main as main; main.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "cv2", "numba", "onnxruntime", "av", "aiohttp"} & set(loaded)


def test_the_release_can_be_asked_for(cli, wheel):
    release = cli("--version").stdout.split()[1]
    assert f"irisgate-{release}.dist-info/METADATA" in wheel.namelist()


@pytest.mark.skipif(sys.platform != "linux", reason="sets the cache's place as Linux does")
@pytest.mark.parametrize("first", ["os", "numba"])
@pytest.mark.parametrize("writable", [True, False])
def test_kernels_are_cached_privately_and_outside_the_install(tmp_path, first, writable):
    if not writable:
        (tmp_path / "cache").touch()  # permissions do not stop root, who may be running this
    places = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
    program = (
        f"import {first}, os; from irisgate.pipeline.gate.search import _merge; folder = _merge.stats.cache_path;"
        "print(os.stat(os.path.dirname(folder)).st_mode & 0o777, folder)"
    )
    mode, folder = subprocess.check_output([sys.executable, "-c", program], env=os.environ | places, text=True).split()
    assert int(mode) == 0o700
    assert folder.startswith(str(tmp_path / ("cache/irisgate" if writable else "numba-irisgate-")))
    assert Path(folder).exists() == writable


def test_onnx_runtime_keeps_no_device_id_or_usage_events(tmp_path):
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    program = "import os, irisgate; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; import onnxruntime"
    subprocess.run([sys.executable, "-c", program], env=inherited | home, check=True)
    assert list(tmp_path.iterdir()) == []


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text("utf-8"))]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for path in (*SHIPPED, Path("pyproject.toml"), Path("README.md")):
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, copy / path)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", copy], check=True, capture_output=True)
    return zipfile.ZipFile(next((copy / "dist").glob("*.whl")))


def test_the_wheel_holds_every_module_and_data_file_under_one_name(wheel):
    packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {f"irisgate/{path.as_posix()}" for path in SHIPPED}


def test_the_wheel_declares_every_library_that_it_imports_and_pins_none(wheel):
    metadata = wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA"))).decode()
    required = dict(re.findall(r"^Requires-Dist: ([\w-]+)([^;\n]*)", metadata, re.MULTILINE))
    assert [name for name, versions in required.items() if "==" in versions or "~=" in versions] == []
    imported = {name[0] for path in modules() for name in imports_of(path)} - {"irisgate", *sys.stdlib_module_names}
    providers = importlib.metadata.packages_distributions()
    declared = {
        module for module, names in providers.items() if {n.lower().replace("_", "-") for n in names} & {*required}
    }
    assert imported - declared == set()


def test_the_wheel_runs_the_demo_outside_the_checkout(wheel, tmp_path, cli):
    wheel.extractall(tmp_path)  # `python -m` looks in the working folder first
    home = {"NUMBA_CACHE_DIR": ""} | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path / "home"))
    done = cli("run", "demo", "--end", 0.5, "--jsonl", "out.jsonl", cwd=tmp_path, env=os.environ | home)
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert results and all(result["eyes"] for result in results)
    assert "compiling kernels" in done.stderr and list((tmp_path / "home").rglob("*.nbi"))
    assert not list((tmp_path / "irisgate").rglob("*.nbi")), "pip would leave these behind"
