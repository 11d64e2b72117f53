import itertools
import os
import struct
import sys

import pytest

from site_code.edit.saving import save
from tests.restricted import as_a_user, needs_root, python, with_mount
from tests.support import block

OLD, NEW = b"old text\n" * 2000, b"the new text\n" * 2000
SAVE = """
from pathlib import Path
from site_code.edit.saving import save
{}
save(Path(sys.argv[1]), b"the new text\\n" * 2000)
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses extended attributes")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "docs").mkdir()
    path = tmp_path / "docs/page.md"
    path.write_bytes(OLD)
    return path


@pytest.fixture(params=["replaced", "in place"])
def either(request, file, tmp_path):
    if request.param == "in place":
        os.link(file, tmp_path / "twin.md")
    return file


def alone(file):
    return os.listdir(file.parent) == [file.name]


@pytest.mark.parametrize("data", [NEW, OLD.upper(), b"short", b""], ids=len)
def test_the_contents_change_and_the_mode_stays(either, data):
    either.chmod(0o640)
    save(either, data)
    assert (either.read_bytes(), either.stat().st_mode & 0o7777) == (data, 0o640)
    assert alone(either)


def test_links_of_both_kinds_stay_links(file, tmp_path):
    os.link(file, tmp_path / "hard.md")
    (tmp_path / "soft.md").symlink_to(file)
    save(tmp_path / "soft.md", NEW)
    assert (tmp_path / "soft.md").readlink() == file
    assert (tmp_path / "hard.md").samefile(file)
    assert file.read_bytes() == NEW


@linux
def test_a_reader_of_the_old_file_sees_all_of_it(file):
    with file.open("rb") as reader:
        save(file, NEW)
        assert reader.read() == OLD


@needs_root
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_and_the_group_stay(file, may_give_away):
    os.chown(file, 1234, 5678)
    file.chmod(0o666)
    done = python(SAVE.format(""), file, prefix=[] if may_give_away else as_a_user())
    assert (done.stderr, file.read_bytes()) == ("", NEW)
    assert (file.stat().st_uid, file.stat().st_gid) == (1234, 5678)
    assert alone(file)


@linux
def test_extended_attributes_stay_and_none_is_inherited(either):
    entries = [(1, 6, -1), (2, 6, 1234), (4, 4, -1), (16, 6, -1), (32, 4, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
    os.setxattr(either.parent, "system.posix_acl_default", acl)
    os.setxattr(either, "user.colour", b"red")
    before = os.listxattr(either)
    save(either, NEW)
    assert (os.listxattr(either), os.getxattr(either, "user.colour")) == (before, b"red")


def test_an_unwritable_folder_is_no_obstacle(file):
    file.parent.chmod(0o555)
    done = python(SAVE.format(""), file, prefix=as_a_user())
    assert (done.stderr, file.read_bytes()) == ("", NEW)


def test_a_mounted_file_is_written_through(file, tmp_path):
    (real := tmp_path / "real.md").write_bytes(OLD)
    done = python(SAVE.format(""), file, prefix=with_mount(real, file))
    assert (done.stderr, real.read_bytes()) == ("", NEW)
    assert alone(file)


@pytest.mark.parametrize("name", ["fork", "O_TMPFILE"])
def test_a_plainer_system_saves_too(file, monkeypatch, name):
    monkeypatch.delattr(os, name, raising=False)
    save(file, NEW)
    assert (file.read_bytes(), alone(file)) == (NEW, True)


@pytest.mark.parametrize("room", [100, len(OLD) + 100])
def test_without_room_the_old_text_stays(either, room):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    assert "File too large" in python(SAVE.format(limit), either).stderr
    assert (either.read_bytes(), alone(either)) == (OLD, True)


@pytest.mark.parametrize("victim", ["os.getpid", "lambda group=os.getpid(): -group"])
def test_a_kill_at_any_step_leaves_one_whole_file(either, victim):
    for step in itertools.count(1):
        either.write_bytes(OLD)
        done = python(SAVE.format(f"die_at({step}, {victim})"), either, start_new_session=True)
        assert either.read_bytes() in (OLD, NEW)
        assert alone(either)
        if "killed" not in done.stdout:
            break
    assert (step > 3, either.read_bytes()) == (True, NEW)


def test_a_read_only_page_is_refused_before_any_is_changed(course):
    page = block("x = 2") + "It is 3<!--= x -->."
    course.add(page, "a.md")
    course.add(page, "b.md").chmod(0o444)

    done = course.lessons("fix")

    assert done.status == 2
    assert "cannot edit docs/b.md: it is read-only" in done.err
    assert course.read("docs/a.md") == course.read("docs/b.md") == page
    assert "+It is 2" in course.lessons("fix", "--diff").out
