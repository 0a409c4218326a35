import cv2
import numpy as np
import pytest

from irisgate.pipeline.segmentation.agents.agent import displacements, observe
from irisgate.pipeline.segmentation.agents.curves import follow_curve
from irisgate.pipeline.segmentation.agents.method import enhance
from irisgate.pipeline.segmentation.agents.refining import INNER, RAYS, refine, remove_spikes
from irisgate.pipeline.segmentation.agents.swarm import CROWD_SHARE, concentration, gather_agents, vote_for_centre
from irisgate.pipeline.segmentation.agents.viewpoints import LAYOUTS, from_agents, layout
from irisgate.pipeline.segmentation.steps.polar import Circle

CENTRE = np.array([200.0, 120.0])


@pytest.fixture(scope="module")
def disc():
    return cv2.GaussianBlur(cv2.circle(np.full((280, 320), 150, np.uint8), (200, 120), 40, 20, cv2.FILLED), (0, 0), 1.5)


@pytest.mark.parametrize("offset", [(0, 0), (15, 0), (-10, 12), (5, -20)])
def test_an_agent_in_the_pupil_moves_to_its_centre(disc, offset):
    polynomial = observe(enhance(disc)[1], *(CENTRE - offset))
    assert displacements(polynomial[None])[0] == pytest.approx(offset, abs=3)


def test_the_swarm_stops_on_a_crowd_or_else_on_the_count(disc):
    agents = gather_agents(enhance(disc)[1])
    assert len(agents) == 50
    assert CROWD_SHARE <= concentration(agents) < 1
    assert vote_for_centre(agents) == pytest.approx(CENTRE, abs=2)
    assert concentration(gather_agents(np.zeros((280, 320), np.float32))) < CROWD_SHARE


def test_a_tied_vote_goes_to_the_tighter_crowd():
    loose, tight = [(17, 20), (23, 20), (20, 23)], [(80, 50)] * 3
    assert vote_for_centre(np.array(loose + tight, float)) == pytest.approx((80, 50))


def test_the_curve_keeps_to_its_line_past_a_brighter_spot():
    strip = np.zeros((60, 40), np.float32)
    strip[:50, 20], strip[10:14, 5] = 1, 5
    curve = follow_curve(strip, 0.1)
    assert (curve[:50] == 20).all()
    assert np.isnan(curve[50:]).all()


@pytest.mark.parametrize("count", LAYOUTS)
def test_every_layout_gives_the_boundary(disc, count):
    viewpoints = layout(CENTRE, 40, count)
    assert len(viewpoints) == count
    assert refine(disc, viewpoints, Circle(*CENTRE, 38.0), INNER) == pytest.approx(40, abs=1.1)


def test_only_agents_in_the_pupil_are_viewpoints():
    assert from_agents(CENTRE, 40, CENTRE + np.array([(3, 0), (90, 0)])).tolist() == [[200, 120], [203, 120]]


def test_a_spike_is_bridged():
    radii = np.full(len(RAYS), 40.0)
    radii[[0, 100]] = 48
    assert remove_spikes(radii, INNER) == pytest.approx(40)
