import cv2
import numpy as np

from irisgate.pipeline.segmentation.roi_clustering.clusters import (
    LEAST_CLUSTERS,
    extended_k_means,
    outcasts,
    reduce_by_clustering,
)
from irisgate.pipeline.segmentation.roi_clustering.method import fill_reflections
from irisgate.pipeline.segmentation.roi_clustering.regions import binarise, candidate_regions


def test_clustering_keeps_the_dense_part_and_drops_a_sparse_brow():
    eye = cv2.ellipse(np.zeros((280, 320), np.uint8), (190, 170), (110, 70), 0, 0, 360, 1, cv2.FILLED) > 0
    brow = np.zeros_like(eye)
    brow[:50, :70] = np.random.default_rng(0).random((50, 70)) < 0.2
    kept = reduce_by_clustering(eye | brow)
    assert not kept[brow].any()
    assert kept[eye].mean() > 0.9


def test_clusters_merge_but_five_remain():
    random = np.random.default_rng(0)
    points, tags, centres = extended_k_means(random.normal(50, 15, (2000, 2)), random.uniform(30, 70, (16, 2)))
    assert LEAST_CLUSTERS <= len(centres) < 16
    assert (np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1) == tags).all()


def test_the_singular_and_the_most_scattered_cluster_are_cast_out():
    centres = np.array([(0, 0), (10, 0), (0, 10), (10, 10), (90, 90)], float)
    tags = np.arange(500) % 5
    points = centres[tags] + np.random.default_rng(0).normal(0, 1, (500, 2)) * np.where(tags == 1, 4, 1)[:, None]
    assert outcasts(points, tags, centres) == [4, 1]


def test_each_of_the_three_rules_refuses_a_region():
    picture = np.full((280, 320), 220, np.uint8)
    picture[100:160, 100:200] = picture[200:240, 100:160] = 60
    picture[20:200, 10:40] = 60  # tall
    picture[20:60, 100:200] = 110  # bright
    picture[250:260, 250:270] = 60  # the fifth biggest
    boxes = candidate_regions(picture, binarise(picture))
    np.testing.assert_allclose(boxes, [(100, 100, 199, 159), (100, 200, 159, 239)], atol=1)


def test_filling_takes_a_glint_and_leaves_the_pupils_edge():
    clean = cv2.circle(np.full((100, 100), 130, np.uint8), (50, 50), 30, 20, cv2.FILLED)
    assert (fill_reflections(cv2.circle(clean.copy(), (45, 55), 2, 255, cv2.FILLED)) == clean).all()
