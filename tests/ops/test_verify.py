"""`kvarn verify` and its route."""

import json

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from ops.cli.verify import app
from schemas.access import OWNER
from serving.api.verify import router

TRUE = {"text": "Intäkterna var 4,2 mkr.", "language": "sv", "values": [4215000], "note": "ignored"}
FALSE = TRUE | {"values": [4215]}
SOURCES = [{"id": "7", "text": "The bridge will carry 7 lanes and open in the spring, the council said."}]


def run(raw):
    result = CliRunner().invoke(app, ["--json"], input=raw)
    return result.exit_code, json.loads(result.stdout)


def is_ok(**item):
    return run(json.dumps(item))[1][0]["ok"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_file_is_read_however_it_was_saved(encoding):
    line = json.dumps(TRUE, ensure_ascii=False)
    verified = {"ok": True, "numbers": [{"text": "4,2 mkr", "value": 4200000, "supported": True}]}
    assert run(f"{line}\r\n\r\n{line}\r\n".encode(encoding)) == (0, [verified] * 2)


def test_bad_line_is_named_and_loses_no_other():
    bad = [b"{", b"\xff", b"[" * 10**5, b'{"text": "5", "language": "en", "values": [NaN]}', b'{"text": "5"}']
    status, results = run(b"\n".join([*bad, json.dumps(TRUE).encode(), json.dumps(FALSE).encode()]))
    assert (status, [result["ok"] for result in results]) == (1, [False] * 5 + [True, False])
    assert [result["error"][:7] for result in results[:5]] == [f"line {number}:" for number in range(1, 6)]


@pytest.mark.parametrize("digits", ["12345678901234567891", "0.12345678901234567891"])
def test_long_numbers_are_exact(digits):
    line = f'{{"text": "{digits}", "language": "en", "values": [%s]}}\n'
    _, (same, other) = run(line % digits + line % f"{digits[:-1]}2")
    assert (same["ok"], other["ok"], str(same["numbers"][0]["value"])) == (True, False, digits)


@pytest.mark.parametrize(
    ("language", "negative", "positive"),
    [
        ("en", "Profit fell by 5%.", "Profit fell to 5%."),
        ("en", "The loss rose to 5.", "Costs fell and sales rose 5%."),
        ("en", "It was -SEK 5.", "A loss became a profit of 5."),
        ("sv", "Vinsten minskade med 5 %.", "Marginalen sjönk till 5 %."),
        ("ru", "Выручка снизилась на 5%.", "Маржа снизилась до 5%."),
        ("ja", "売上は5%減少した。", "利益率は5%に低下した。"),
        ("ja", "前年-5%", "費用が減り売上は5%増えた。"),
    ],
)
def test_only_a_fall_by_an_amount_stands_for_its_sign(language, negative, positive):
    assert [is_ok(text=text, language=language, values=[-5]) for text in (negative, positive)] == [True, False]


@pytest.mark.parametrize(
    ("language", "text", "value", "changed"),
    [
        ("en", "4.2 MSEK", 4.2e6, 4.2),
        ("en", "**4.2** million", 4.2e6, 4.2),
        ("sv", "−1,5 mdkr", -1.5e9, 1.5e9),
        ("ru", "ноль целых семьсот двадцать девять тысячных", 0.729, 0.739),
        ("ja", "１億２，３４５万円", 123450000, 12345),
    ],
)
def test_changed_value_is_stopped(language, text, value, changed):
    assert [is_ok(text=text, language=language, values=[one]) for one in (value, changed)] == [True, False]


@pytest.mark.parametrize(
    ("text", "ok"),
    [
        ("The bridge will carry 7 lanes [7].", True),
        ("The bridge will carry seven lanes [1].", True),
        ("The bridge will carry 8 lanes [7].", False),
        ("The bridge will carry 7 lanes [7][2].", False),
        ('The council said "the bridge will never be built" [7].', False),
    ],
)
def test_text_with_sources_meets_every_guard(text, ok):
    assert is_ok(text=text, sources=SOURCES) == ok


def test_route_takes_one_text_or_a_list():
    site = FastAPI()
    site.include_router(router)

    @site.middleware("http")
    def as_owner(request, proceed):
        request.state.grant = OWNER
        return proceed(request)

    with TestClient(site) as client:
        assert client.post("/verify", json=TRUE).json() == run(json.dumps(TRUE))[1][0]
        assert [result["ok"] for result in client.post("/verify", json=[TRUE, FALSE]).json()] == [True, False]
        assert client.post("/verify", json={"text": "5"}).status_code == 422
