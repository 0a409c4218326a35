from irisgate.sinks.display.trace import POINTS, WINDOW_SECONDS, Trace


def result(time, *tracks):
    eyes = [{"track": track, "pupil": {"radius": 10 + track}} for track in tracks]
    return {"time": time, "reason": None if eyes else "eye_closed", "eyes": eyes}


def test_a_fast_camera_is_thinned_and_a_single_rejected_frame_is_kept():
    trace = Trace()
    for number in range(20_000):
        trace.add(result(number / 1000, *([] if number == 15_007 else [0])))
    assert len(trace.points) <= POINTS + 3
    assert trace.points[0].time >= 19.9 - WINDOW_SECONDS
    assert [point.time for point in trace.points if point.reason] == [15.007]


def test_one_of_a_pair_keeps_its_line_while_the_other_is_shut():
    trace = Trace()
    for time, tracks in enumerate([(3, 4), (4,), (3,)]):
        trace.add(result(time, *tracks))
    assert [point.diameters for point in trace.points] == [(26, 28), (None, 28), (26, None)]
