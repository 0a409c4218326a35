"""One self-contained page: the figures, the charts, and the images and pairs that went worst."""

import base64
from collections.abc import Iterable
from functools import partial
from html import escape
from pathlib import Path
from typing import NamedTuple

import cv2

from ..configs.settings import Settings
from .acquisition import Sample, main_eye
from .charts import det_curve, histograms
from .evaluating import Evaluation
from .mask_errors import CONVENTIONS, read_label
from .overlay import draw_overlay, tint
from .pairs import Pair
from .pool import map_stills
from .stills import process_still
from .summary import caveats, sections

WORST_IMAGES, WORST_PAIRS = 20, 12
THUMBNAIL_WIDTH = 400
CROP = (1.8, 1.35)  # iris radii kept across and down, each way
EXTRA, MISSED = (60, 60, 255), (255, 120, 30)  # blue, green, red
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Shot(NamedTuple):
    sample: Sample
    convention: str | None = None  # show the mask's errors under this one


class Exhibit(NamedTuple):
    headline: str
    shots: list[Shot]


class Group(NamedTuple):
    heading: str
    explanation: str
    exhibits: list[Exhibit]


def render_report(evaluation: Evaluation, settings: Settings) -> bytes:
    figures, pairs = evaluation.figures, evaluation.pairs
    title = escape(f"irisgate evaluation of {evaluation.root}")
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>",
        f"<h1>{title}</h1>",
        f"<p>Method {figures['method']}, encoder {figures['encoder']}. {' '.join(caveats(figures))}</p>",
    ]
    for heading, rows in sections(figures).items():
        tiles = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in rows.items())
        parts.append(f"<h2>{heading}</h2><dl>{tiles}</dl>")
    if pairs.genuine.scored and pairs.impostor.scored:
        parts += [
            '<div class="grid charts"><section><h2>DET curve</h2><p>It crosses the dashed line at the EER.</p>',
            det_curve(pairs.genuine, pairs.impostor),
            '</section><section><h2>Score histograms</h2><p><b class="genuine">Genuine</b> and ',
            '<b class="impostor">impostor</b> pairs. Lower is more alike.</p>',
            histograms(pairs.genuine, pairs.impostor),
            "</section></div>",
        ]

    groups = [group for group in _worst(evaluation) if group.exhibits]
    shots = list({shot for group in groups for exhibit in group.exhibits for shot in exhibit.shots})
    drawn = map_stills(partial(_thumbnail, settings=settings), shots, settings.stream.workers, lambda shot, cause: "")
    thumbnails = dict(zip(shots, drawn, strict=True))
    parts += [_group_html(group, thumbnails, evaluation.root) for group in groups]
    return "\n".join(parts).encode(errors="replace")


def _worst(evaluation: Evaluation) -> Iterable[Group]:
    acquired, figures, pairs = evaluation.acquired, evaluation.figures, evaluation.pairs
    failed = [Exhibit(f"{each.reason} {each.detail or ''}", [Shot(each.sample)]) for each in acquired if each.reason]
    yield Group("Failures to acquire", "Every pair with one of these is a non-match.", failed[:WORST_IMAGES])

    if "region" in figures:
        name = max(CONVENTIONS, key=lambda name: figures[name]["mean_iou"])
        overlaps = sorted((each.errors[name].iou, each.sample) for each in acquired if each.errors)[:WORST_IMAGES]
        masks = [Exhibit(f"IoU {iou:.3f}", [Shot(sample, name)]) for iou, sample in overlaps]
        key = f"Taken as {name}, which fits these labels better. Red is iris only in our mask; blue, only in the label."
        yield Group("Worst masks", key, masks)

    for heading, explanation, worst in (
        ("Worst genuine pairs", "One eye, with the highest scores. No image is shown twice.", pairs.far_genuine),
        (
            "Worst impostor pairs",
            "Different eyes, with the lowest scores. Look for misfiled images.",
            pairs.near_impostors,
        ),
    ):
        exhibits = [
            Exhibit(f"Score {score:.3f}", [Shot(acquired[index].sample) for index in both])
            for score, *both in _without_repeats(worst)[:WORST_PAIRS]
        ]
        yield Group(heading, explanation, exhibits)


def _without_repeats(pairs: list[Pair]) -> list[Pair]:
    """One bad image spoils all of its pairs, and would fill the page."""
    shown: set[int] = set()
    kept = []
    for pair in pairs:
        if shown.isdisjoint((pair.first, pair.second)):
            shown |= {pair.first, pair.second}
            kept.append(pair)
    return kept


def _group_html(group: Group, thumbnails: dict[Shot, str], root: Path) -> str:
    figures = ""
    for headline, shots in group.exhibits:
        names = escape(" and ".join(str(shot.sample.image.relative_to(root)) for shot in shots))
        images = "".join(
            f'<img alt="" src="data:image/jpeg;base64,{thumbnails[shot]}">' for shot in shots if thumbnails[shot]
        )
        figures += f"<figure><div>{images}</div><figcaption><b>{escape(headline)}</b> {names}</figcaption></figure>"
    style = "pairs" if len(group.exhibits[0].shots) == 2 else "images"
    return f'<h2>{group.heading}</h2><p>{group.explanation}</p><div class="grid {style}">{figures}</div>'


def _thumbnail(shot: Shot, settings: Settings) -> str:
    frame, result = process_still(shot.sample.image, settings)
    if frame.fault:
        return ""
    picture = draw_overlay(frame.grey(), result, tinted=not shot.convention)
    if shot.convention and shot.sample.label:
        ours = result.mask() >= CONVENTIONS[shot.convention]
        label = read_label(shot.sample.label, ours.shape, settings.source)
        tint(picture, ours & ~label, EXTRA, 0.5)
        tint(picture, label & ~ours, MISSED, 0.5)
    elif result.eyes:
        iris = result.eyes[main_eye(result)].iris
        columns, rows = (
            slice(max(int(middle - reach * iris.radius), 0), max(int(middle + reach * iris.radius), 1))
            for middle, reach in zip((iris.x, iris.y), CROP, strict=True)
        )
        picture = picture[rows, columns]
    if (scale := THUMBNAIL_WIDTH / max(picture.shape)) < 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()).decode()
