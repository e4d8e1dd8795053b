"""A short round of `benchmarks.fuzz`, and the inputs with which the long one has found faults."""

import io

import pytest

from benchmarks.fuzzing import seeds
from benchmarks.fuzzing.targets import without_a_store
from jobs.llm.prompt_files import Prompts
from ops.cli.typed_lines import LONGEST_LINE, typed_lines
from schemas.errors import BadInputError, KvarnError
from schemas.own_files import MAX_BYTES
from schemas.packs import pack_name
from schemas.retry_after import seconds_asked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:openpyxl")

TARGETS = without_a_store()
OWN_FILES = ["settings", "calculations", "expectations in TOML", "expectations in YAML"]


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_soundly_or_refused(name):
    TARGETS[name].try_briefly()


@pytest.mark.parametrize("name", OWN_FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_own_file_is_read_as_windows_saves_it(name, encoding):
    text = TARGETS[name].seeds[0].decode().replace("\n", "\r\n")
    assert TARGETS[name].accepts(f"{text}\x1a".encode(encoding))


@pytest.mark.parametrize("name", OWN_FILES)
@pytest.mark.parametrize(
    ("raw", "cause"),
    [(b"a = '\xe5'", "not valid UTF-8"), (b"#" * (MAX_BYTES + 1), "over 1 MiB")],
    ids=["legacy", "large"],
)
def test_own_file_is_refused_with_the_cause(name, raw, cause):
    with pytest.raises(KvarnError, match=cause):
        TARGETS[name].read(raw)


@pytest.mark.parametrize(
    ("name", "raw", "cause"),
    [
        ("settings", b"a = " + b"[" * 3000, "nested too deeply"),
        ("calculations", b"a = " + b"[" * 3000, "nested too deeply"),
        ("settings", "a = 1\nb =\xa02".encode(), "Line 2 has a no-break space"),
        ("settings", b"a = " + b"9" * 5000, "not valid TOML"),
        ("settings", b'cache = "~no-such-user/cache"', "cache: leads to no folder"),
        ("expectations in YAML", b"a: &a [" + b"*a, " * 100 + b"]", "aliases"),
        ("expectations in YAML", b"a: !!bool maybe", "not valid YAML"),
        ("Word", seeds.word()[:40] + seeds.word()[50:], "damaged"),
        ("events", b'{"kind": "tender", "source_id": "..", "text": "Ja."}', "another name"),
        ("events", b'{"kind": "tender", "source_id": "a", "pack": ".", "text": "Ja."}', "another name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_is_refused_with_the_cause(name, raw, cause):
    with pytest.raises(KvarnError, match=cause):
        TARGETS[name].read(raw)


@pytest.mark.parametrize(("raw", "cause"), [(b"a: &a 1\nb: *a", "starts with"), (b"a: " + b"[" * 30, "nested")])
def test_reply_in_yaml_cannot_cost_more_than_its_length(raw, cause):
    with pytest.raises(ValueError, match=cause):
        TARGETS["replies in YAML"].read(raw)


def test_pdf_text_with_no_finite_place_leaves_the_rest_readable():
    endless = b"1 0 0 1 0 0 cm", b"1 0 " + b"9" * 400 + b".0 1 0 0 cm"
    assert TARGETS["PDF"].accepts(seeds.pdf().replace(*endless, 1))


def test_pack_has_a_name_that_a_browser_can_open():
    assert pack_name("...") == "..."
    with pytest.raises(BadInputError, match="another name"):
        pack_name(" .. ")


def test_expected_value_is_spelt_as_the_store_spells_it():
    target = TARGETS["expectations in YAML"]
    suite = target.read(target.seeds[0].replace(b"speech", "ta\u030ag".encode()))
    assert suite.expectations[0].kwargs["value_set"][0] == "tåg"


def test_prompt_is_read_as_windows_saves_it(tmp_path):
    (tmp_path / "tags.TXT").write_bytes("Välj\r\nämnen.\r\n".encode("utf-16"))
    assert Prompts(tmp_path).fill("tags") == "Välj\nämnen."


def test_endless_line_of_standard_input_is_refused():
    with pytest.raises(BadInputError, match="over 16 MiB"):
        list(typed_lines(io.BytesIO(b"a" * (LONGEST_LINE + 1))))


def test_wait_between_control_characters_is_read():
    assert seconds_asked("\x1d5\x1d") == 5
