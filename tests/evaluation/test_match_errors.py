import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irisgate.evaluation.match_errors import Tally, match_errors

scores = st.lists(st.integers(-20, 60).map(lambda n: n / 100) | st.just(math.nan), min_size=1, max_size=30)


def errors_of(genuine, impostor):
    tallies = Tally(), Tally()
    for tally, values in zip(tallies, (genuine, impostor), strict=True):
        tally.add(np.array(values, float))
    return match_errors(*tallies)


@settings(max_examples=15)
@given(scores, scores)
def test_rates_are_the_best_over_every_threshold(genuine, impostor):
    thresholds = np.arange(-21, 62)[:, None] / 100
    fmr, fnmr = (np.array(impostor) <= thresholds).mean(1), 1 - (np.array(genuine) <= thresholds).mean(1)
    figures = errors_of(genuine, impostor)
    assert figures["eer_pct"] == pytest.approx(100 * np.maximum(fmr, fnmr).min(), abs=1e-3)
    assert figures["fnmr_pct_at_fmr_1e-3"] == pytest.approx(100 * fnmr[fmr == 0].min(), abs=1e-3)


def test_closed_forms():
    impostor = np.linspace(0.4, 0.5, 10_000)
    # One genuine pair in four is accepted only along with 0.05% of the impostors, and one never.
    figures = errors_of([0.1, 0.2, impostor[4], math.nan], impostor)
    assert (figures["fnmr_pct_at_fmr_1e-4"], figures["fnmr_pct_at_fmr_1e-3"]) == (50, 25)
    assert figures["log_auc"] == pytest.approx(0.25 * math.log(5) + 0.25 * math.log(10_000), abs=1e-5)
    assert errors_of([0.1, 0.3], [0.4, 0.6])["d_prime"] == 3


def test_rates_that_the_pairs_cannot_give_are_left_out():
    assert errors_of([0.1], []) == {"genuine_pairs": 1, "impostor_pairs": 0, "unscored_pct": 0}
