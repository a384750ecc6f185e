import json
import os

from support import DATA, profdata
from support.instr import INSTR

SITUATIONS = DATA / "situations"


def objects(*arguments, status=0):
    lines = profdata("info", "--json", *arguments, status=status).stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_a_raw_file():
    path = INSTR / "raw/v10-clang19-s390x-vtable.profraw"
    (found,) = objects(path)
    releases = {"first": "19", "last": "22"}
    assert found == {
        "type": "profile",
        "file": str(path),
        "family": "instr",
        "format": "raw",
        "version": 10,
        "word_size": 64,
        "byte_order": "big",
        "kind": ["ir"],
        "written_by": releases,
        "read_by": releases,
        "functions": 10,
        "binary_ids": found["binary_ids"],
        "labels": {},
        "several_hashes": [],
        "whole": True,
        "problem": None,
        "warnings": [],
    }


def test_binary_ids_and_labels(tmp_path):
    source = INSTR / "raw/v10-clang22-build-id.profraw"
    profdata("merge", source, "--label", "note=a\nb", "-o", tmp_path / "labelled")
    raw, indexed = objects(source, tmp_path / "labelled")
    (binary_id,) = raw["binary_ids"]
    assert bytes.fromhex(binary_id) in source.read_bytes()
    assert (indexed["binary_ids"], indexed["labels"]) == ([binary_id], {"note": ["a\nb"]})
    assert indexed["read_by"] == {"first": "19", "last": "23"}
    assert b"label:      note=a\\x0ab\n" in profdata("info", tmp_path / "labelled").stdout


def test_a_sample_profile():
    (found,) = objects(SITUATIONS / "sample-without-flag/monday.afdo")
    assert (found["family"], found["format"], found["version"]) == ("sample", "extbinary", 103)


def test_damaged_files_keep_what_their_header_says():
    files = sorted((SITUATIONS / "killed-test").glob("*.profraw"))
    found = {os.path.basename(each["file"]): each for each in objects(*files, status=1)}
    assert [name for name, each in found.items() if each["whole"]] == [
        "empty.profraw",
        "whole-1.profraw",
        "whole-2.profraw",
    ]
    cut = found["cut-in-names.profraw"]
    assert (cut["version"], cut["problem"]["code"]) == (10, "truncated")
    text = profdata("info", *files, status=1).stdout.decode()
    assert "cut short in its names" in text
    assert text.endswith("6 profiles, 3 unusable\n")


def test_a_wild_counter_is_damage():
    (found,) = objects(SITUATIONS / "counter-overflow/wild-counter.profraw", status=1)
    assert found["problem"]["code"] == "excessive-count"


def test_functions_with_several_hashes_are_listed():
    folder = SITUATIONS / "mixed-toolchains/raw"
    several = {each["function"]: each["hashes"] for each in objects(folder) if "hashes" in each}
    (score,) = (hashes for name, hashes in several.items() if "score" in name)
    assert len({each["hash"] for each in score}) == 3
    assert b"with more than one hash" in profdata("info", folder).stdout


def test_context_sensitive_records_are_no_second_hash():
    assert len(objects(INSTR / "text/cs.proftext", INSTR / "text/cs.proftext")) == 2
