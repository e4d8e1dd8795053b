import json

import pytest

from benchmarks.tender_quality import Labels, Row

SAME, OTHER, UNSURE, IDLE = "Bifoga ett intyg.", "Bilen ska vara vit.", "Vi kan häva avtalet.", "Staden är gammal."
LONG = "Ord " * 600


@pytest.fixture
def labels(tmp_path):
    for folder in ("gold", "packs/pack"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "packs/pack/a.txt").write_text("\n\n".join([SAME, SAME, UNSURE, IDLE, LONG, OTHER]), "utf-8")
    lines = [{"file": "a.txt", "page": None, "text": t, "doubtful": t == UNSURE} for t in (SAME, SAME, UNSURE, OTHER)]
    (tmp_path / "gold/pack.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "gold/pack.scope.json").write_text(json.dumps({"complete": {"a.txt": "all"}}))
    return Labels(tmp_path, "pack")


def rows(*texts):
    return [Row("a.txt", None, text) for text in texts]


def test_one_row_recalls_one_of_two_identical_sentences_and_a_doubtful_row_counts_neither_way(labels):
    score = labels.score(rows(SAME, UNSURE, IDLE, OTHER))
    assert (score.recalled, score.labelled, score.right, score.wrong) == (2, 3, 2, 1)
    assert (score.recalled_late, score.labelled_late) == (1, 1)


def test_big_rows_buy_no_recall(labels):
    score = labels.score(rows(f"{SAME} {SAME} {UNSURE}", LONG + OTHER))
    assert (score.recalled, score.one_to_one, score.holding_two, score.too_long) == (2, 0, 1, 1)


def test_reader_is_credited_alone_with_what_no_other_recalls(labels):
    assert labels.recalled_alone({"first": rows(SAME, OTHER), "second": rows(OTHER)}) == {"first": 1, "second": 0}
