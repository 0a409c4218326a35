import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import irisgate
from irisgate.evaluation.summary import caveats, sections


@pytest.fixture(scope="module")
def evaluated(cli, eye_set, tmp_path_factory):
    out = tmp_path_factory.mktemp("evaluated")
    arguments = ("--masks", "../masks", "--scores", out / "scores.csv", "--report", out / "report", "--json")
    return json.loads(cli("evaluate", ".", *arguments, cwd=eye_set / "images").stdout), out


def test_failures_to_acquire_count_as_non_matches(evaluated):
    figures, out = evaluated
    assert (figures["images"], figures["eyes"], figures["failures_to_acquire"]) == (11, 3, 2)
    assert (figures["genuine_pairs"], figures["impostor_pairs"]) == (16, 39)
    assert figures["eer_pct"] == figures["fnmr_pct_at_fmr_1e-4"] == 100 * 7 / 16
    assert figures["region"]["images"] == 9
    assert figures["region"]["mean_iou"] > 0.85
    assert json.loads((out / "report/figures.json").read_text()) == figures
    assert sections(figures)["Matching"]["EER"] == "43.750%"
    assert "too few" in caveats(figures)[0]


def test_the_scores_are_the_distances_of_every_pair(evaluated, eye_set):
    with (evaluated[1] / "scores.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len({frozenset((row["a"], row["b"])) for row in rows}) == len(rows) == 55
    assert sum(math.isnan(float(row["score"])) for row in rows) == 19
    assert rows[0]["a"] == f"./{Path('=1+1/0-0.png')}"  # no formula to a spreadsheet
    images = [np.array(Image.open(eye_set / "images" / rows[5][side])) for side in "ab"]
    templates = [irisgate.encode(image, irisgate.segment(image).eyes[0]) for image in images]
    assert float(rows[5]["score"]) == pytest.approx(irisgate.compare(*templates), abs=1e-6)


def test_the_report_shows_charts_and_worst_cases_and_keeps_names_as_text(evaluated):
    path = evaluated[1] / "report/index.html"
    page = path.read_text(encoding="utf-8")
    assert page.count("<svg") == 2
    assert all(part in page for part in ("Worst masks", "Worst genuine", "Worst impostor", "broken.png"))
    assert page.count("data:image/jpeg") > 9
    assert "&lt;img src=x&gt;" in page
    assert "<img src=x>" not in page
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("option", "name"), [("--scores", "scores.csv"), ("--report", "report")])
def test_outputs_are_not_overwritten(cli, evaluated, eye_set, option, name):
    assert "already exists" in cli("evaluate", eye_set / "images", option, evaluated[1] / name, status=2).stderr
