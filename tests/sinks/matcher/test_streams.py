import json
import subprocess

import cv2

import irisgate
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.settings import Settings
from irisgate.pipeline.stream.wire import Message
from irisgate.sinks.matcher.visits import Visits
from tools.rigs.identity_services import MatcherService
from tools.rigs.stream_servers import free_port
from tools.rigs.synthetic_templates import random_template, seen_again


def test_each_eye_of_two_streams_gets_one_decision(irisgate_command, tmp_path):
    with irisgate.Gallery(tmp_path / "g.db") as gallery:
        for person in (0, 2):
            image = render_still(person).pixels
            gallery.enroll(f"person {person}", irisgate.encode(image, irisgate.segment(image).eyes[0]))
    (folder := tmp_path / "stills").mkdir()
    for number, person in enumerate((1, 1, 2)):
        cv2.imwrite(str(folder / f"{number}.png"), render_still(person, roll=4, seed=number + 1).pixels)
    sources = {f"tcp://127.0.0.1:{free_port()}": source for source in ("demo", folder)}
    streams = [word for endpoint in sources for word in ("--connect", endpoint)]
    with MatcherService(tmp_path / "g.db", "--listen", "tcp://127.0.0.1:*", "--until-end", *streams) as matcher:
        options = ["--end", "0.5", "--workers", "1", "--wait-for", "1", "--publish"]
        runs = [subprocess.Popen([*irisgate_command, "run", source, *options, at]) for at, source in sources.items()]
        assert [process.wait(240) for process in (*runs, matcher.process)] == [0, 0, 0]
        decisions = [json.loads(line) for line in matcher.kill()[0].splitlines()]
    by_stream = [[(one["outcome"], one["id"]) for one in decisions if one["stream"] == at] for at in sources]
    assert by_stream == [[("match", "person 0")], [("match", "person 2"), ("no_match", None)]]


def test_a_stranger_who_stays_gets_one_attempt(tmp_path):
    settings = Settings()
    limits = settings.quality
    quality = {name: sum(getattr(limits, name)) / 2 for name in limits.__struct_fields__}

    def see(time):
        template = seen_again(random_template(9), 0.05, seed=round(time * 10))
        fields = {"run": "r", "source": "s", "frame": 0, "time": time, "version": template.version, "quality": quality}
        return visits.see(Message("template", fields, (template.code.tobytes(), template.mask.tobytes())))

    with irisgate.Gallery(tmp_path / "g.db") as gallery:
        gallery.enroll("ann", random_template(1))
        visits = Visits(gallery, settings)
        assert [one["outcome"] for tenth in range(50) for one in see(tenth / 10)] == ["no_match"]
        gallery.enroll("late", random_template(9))
        assert see(5.0) == []
        assert [one["id"] for one in see(10.0)] == ["late"]
