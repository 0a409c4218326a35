import os
import random
import sqlite3
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from irisgate import Gallery
from irisgate.errors import InputError, IrisgateError
from irisgate.pipeline.templates.template import Template
from irisgate.sinks.gallery.admission import Refused
from irisgate.sinks.gallery.entries import EyeEntry
from tools.rigs.synthetic_templates import random_template as eye
from tools.rigs.synthetic_templates import seen_again


def refusal(call, *arguments, **options):
    with pytest.raises(Refused) as caught:
        call(*arguments, **options)
    return caught.value.reason


def test_identifies_and_verifies(gallery):
    assert gallery.identify(eye(1)).outcome == "no_match"
    gallery.enroll("ann", eye(1), "left")
    gallery.enroll("bob", eye(2))
    found = gallery.identify(seen_again(eye(1)))
    assert (found.outcome, found.id, found.side) == ("match", "ann", "left")
    missed = gallery.identify(eye(3))
    assert (missed.outcome, missed.id) == ("no_match", None)
    assert found.score < found.threshold < missed.score
    assert gallery.verify("ann", seen_again(eye(1))).outcome == "match"
    assert gallery.verify("bob", eye(1)).outcome == gallery.verify("nobody", eye(1)).outcome == "no_match"
    both = gallery.identify([eye(1), eye(2)])
    assert (both.outcome, both.id) == ("ambiguous", None)


def test_a_template_with_few_bits_decides_nothing(gallery):
    gallery.enroll("ann", eye(1))
    sliver = Template("gabor-1", eye(1).code, np.where(np.arange(128) < 9, eye(1).mask, np.uint64(0)))
    assert gallery.identify(sliver).outcome == gallery.verify("ann", sliver).outcome == "no_usable_eye"
    assert refusal(gallery.enroll, "bob", sliver) == "no_usable_eye"


def test_the_threshold_tightens_with_the_gallery_the_probes_and_the_rate(gallery):
    gallery.enroll("0", eye(0))
    alone = gallery.identify(eye(0)).threshold
    ten_probes = gallery.identify(eye(0), probes=10).threshold
    with Gallery(gallery.database.path, false_accept_rate=1e-5) as stricter:
        assert stricter.identify(eye(0)).threshold == pytest.approx(ten_probes)
    gallery.enroll_many((str(n), EyeEntry((eye(n),))) for n in range(1, 10))
    assert gallery.identify(eye(0)).threshold == pytest.approx(ten_probes)
    assert ten_probes < alone == gallery.verify("0", eye(0)).threshold


def test_one_eye_never_stands_under_two_names_or_two_sides(gallery):
    gallery.enroll("ann", eye(1), "left")
    again = seen_again(eye(1))
    assert refusal(gallery.enroll, "bob", again) == refusal(gallery.enroll, "bob", again, replace=True) == "duplicate"
    assert refusal(gallery.enroll, "ann", again, "right", replace=True) == "same_eye"
    assert refusal(gallery.enroll, "bob", [eye(2), eye(3)]) == "another_eye"
    for second, reason in ((seen_again(eye(2)), "same_eye"), (again, "duplicate")):
        assert (
            refusal(gallery.enroll_eyes, "bob", [EyeEntry((eye(2),), "left"), EyeEntry((second,), "right")]) == reason
        )
    assert gallery.people() == {"ann": ["left"]}


def test_an_existing_eye_changes_only_when_asked(gallery):
    gallery.enroll("ann", eye(1), "left")
    for template, side in ((eye(1), "left"), (eye(1), None), (eye(2), "left"), (eye(2), None)):
        assert refusal(gallery.enroll, "ann", template, side) == "already_enrolled"
    gallery.enroll("ann", eye(2), "right")
    assert refusal(gallery.enroll, "ann", eye(3), replace=True) == "side_needed"
    gallery.enroll("ann", eye(3), "left", replace=True)
    gallery.enroll("ann", seen_again(eye(2)), replace=True)  # known by its iris, so it keeps its side
    assert [gallery.identify(eye(n)).side for n in (1, 2, 3)] == [None, "right", "left"]


def test_an_eye_of_unknown_side_could_be_either(gallery):
    gallery.enroll("ann", eye(1))
    assert refusal(gallery.enroll, "ann", eye(2), "left") == "already_enrolled"
    gallery.enroll("ann", eye(1), "right", replace=True)
    gallery.enroll("ann", eye(2), "left")
    assert gallery.people() == {"ann": ["left", "right"]}


def test_racing_connections_store_an_eye_once(tmp_path):
    def enroll(name):
        with Gallery(tmp_path / "new.db") as gallery:
            try:
                gallery.enroll(f"person {name}", seen_again(eye(1), 0.05, seed=name))
            except Refused as error:
                return error.reason
        return "stored"

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(enroll, range(6))) == ["duplicate"] * 5 + ["stored"]


def test_another_connection_s_changes_show_at_once(gallery):
    gallery.enroll_many((str(n), EyeEntry((eye(n),))) for n in range(2))
    assert gallery.identify(eye(1)).id == "1"
    with Gallery(gallery.database.path) as other:
        other.remove("1")
        other.enroll("new", eye(5))
    assert [gallery.identify(eye(n)).id for n in (0, 1, 5)] == ["0", None, "new"]
    assert gallery.load() == 2


def test_a_draft_gets_its_file_only_when_kept_and_never_over_another_s(tmp_path):
    path = tmp_path / "new" / "g.db"
    with Gallery(path, draft=True) as first, Gallery(path, draft=True) as late, Gallery(path, draft=True) as idle:
        first.enroll("ann", eye(1), "left")
        first.enroll("ann", eye(2), "left", replace=True)
        late.enroll("bob", eye(3))
        held = first.listing(), first.audit(), first.outbox.waiting()
        assert not path.parent.exists()
        first.keep()
        with pytest.raises(IrisgateError, match="nothing was stored"):
            late.keep()
        idle.keep()
        assert (idle.listing(), idle.audit(), idle.outbox.waiting()) == held
        idle.enroll("cy", eye(4))
        assert [first.identify(eye(n)).id for n in (1, 2, 3, 4)] == [None, "ann", None, "cy"]
    with pytest.raises(IrisgateError, match="cannot create"):
        Gallery(path / "g.db", draft=True)


def test_removed_and_replaced_templates_leave_no_bytes(gallery, tmp_path):
    gallery.database.run("PRAGMA synchronous = OFF")
    chance, present, gone = random.Random(0), [], []
    for person in range(300):
        gallery.enroll(str(person), eye(person))
        present.append(person)
        if person % 50 == 49:
            for _ in range(30):
                gone.append(present.pop(chance.randrange(len(present))))
                gallery.remove(str(gone[-1]))
    gallery.enroll(str(present[0]), eye(1000), replace=True)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    words = set(
        np.concatenate([np.frombuffer(stored, "<u8", len(stored) // 8 - 1, skip) for skip in range(8)]).tolist()
    )
    assert words.issuperset(eye(present[1]).code.tolist())
    for person in (*gone, present[0]):
        assert words.isdisjoint([*eye(person).code.tolist(), *eye(person).mask.tolist()])


def test_the_audit_log_has_names_and_times_only(gallery):
    gallery.enroll("ann", eye(1), "left")
    refusal(gallery.enroll, "bob", eye(1))
    assert (gallery.remove("ann"), gallery.remove("ann")) == (1, 0)
    assert [[value for name, value in row.items() if name != "time"] for row in gallery.audit()] == [
        ["enroll", "ann", "left", None],
        ["refuse", "bob", None, "this eye is already enrolled as ann"],
        ["remove", "ann", "left", None],
    ]


def test_ids_stay_text_and_do_not_depend_on_how_they_were_typed(gallery):
    names = ["Zoë", "李雷", "محمد", "<b>x</b>", "'; DROP TABLE eyes; --", "007", "7", "%"]
    for number, name in enumerate(names):
        gallery.enroll(name, eye(number))
    assert [gallery.identify(eye(number)).id for number in range(len(names))] == names
    assert list(gallery.people("%")) == ["%"]
    assert gallery.remove(f" \u200e{unicodedata.normalize('NFD', 'Zoë')}\r\n") == 1
    for bad in ("", "  ", "a\x1b[2J", "a\nb", "\udcff", "x" * 201):
        with pytest.raises(InputError):
            gallery.enroll(bad, eye(50))


def test_a_gallery_holds_one_version(gallery):
    gallery.enroll("ann", eye(1))
    for call in (gallery.identify, lambda template: gallery.enroll("bob", template)):
        with pytest.raises(InputError, match="ordinal-1"):
            call(eye(2, "ordinal-1"))


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_its_owner_can_read_it(gallery, tmp_path):
    assert gallery.database.path.stat().st_mode & 0o777 == 0o600
    for path in (gallery.database.path, tmp_path / "touched.db"):
        path.touch()
        path.chmod(0o644)
        Gallery(path).close()
        assert path.stat().st_mode & 0o777 == 0o600


def test_other_files_are_refused_and_left_alone(gallery, tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, though long enough to look for a header in" * 3)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE accounts (name)")
    gallery.database.run("PRAGMA user_version = 2")
    for name, cause in (("notes.txt", "not an irisgate"), ("other.db", "not an irisgate"), ("gallery.db", "upgrade")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=cause):
            Gallery(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(InputError, match="no such gallery"):
        Gallery(tmp_path / "missing.db", create=False)
