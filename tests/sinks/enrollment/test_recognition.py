import pytest

from irisgate import Gallery
from irisgate.configs.settings import Settings
from irisgate.sinks.enrollment.recognition import Recognition


@pytest.fixture(scope="module")
def gallery(tmp_path_factory, shots):
    with Gallery(tmp_path_factory.mktemp("recognition") / "g.db") as opened:
        for person in (0, 1):
            opened.enroll(f"person {person}", shots(1, person, dilation=0.45)[0][1].templates[0])
        yield opened


def test_the_four_outcomes(gallery, play, shots):
    def outcome(frames, stills=False):
        decision, taken = play(Recognition(Settings(), gallery.identify), frames, stills)
        return decision.outcome, decision.id, taken

    assert outcome(shots(50, 1)) == ("match", "person 1", 5)
    assert outcome(shots(1, 0, openness=0.4), stills=True) == ("match", "person 0", 1)
    assert outcome(shots(5, 0) + shots(5, 1), stills=True) == ("ambiguous", None, 10)
    assert outcome(shots(3, 2)) == ("no_match", None, 3)
    assert outcome(shots(5, 0, blur=6)) == outcome(shots(5)) == ("no_usable_eye", None, 5)


def test_a_stranger_s_attempt_is_bounded_and_the_threshold_knows_the_bound(gallery, play, shots):
    searches = []

    def search(probes, budget):
        searches.append((len(probes), budget))
        return gallery.identify(probes, budget)

    decision, taken = play(Recognition(Settings(), search), shots(500, 2))
    assert (decision.outcome, searches) == ("no_match", [(2, 6)] * 3)
    assert taken < 20
