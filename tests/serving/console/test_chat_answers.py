"""How a turn is laid out. The answers and their sources are invented."""

import re
from uuid import uuid4

import pytest

from schemas.chat import Turn
from serving.console.pages import templates
from serving.console.turns import LaidOut

PASSAGE = {"id": "article:a?b#5-9.00ff", "text": "bron"}
SOURCE = {"number": 1, "document_id": "article:a?b", "title": "Bron", "passages": [PASSAGE]}


def laid_out(answer, **fields):
    given = {"outcome": "passed", "mode": "brief", "language": "en", "chat": uuid4()} | fields
    markup = templates.get_template("chat_answer.html").render(shown=LaidOut(Turn(answer=answer, **given)))
    return re.sub(r"\s*\n\s*", "", markup)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("One.\nTwo.\n\nThree.", "<p>One.<br>Two.</p><p>Three.</p>"),
        ("## Fire\n---\n**Big** and *hot*.", "<h3>Fire</h3><p><strong>Big</strong> and <em>hot</em>.</p>"),
        ("**「火事」**が起きた。", "<p><strong>「火事」</strong>が起きた。</p>"),
        ("Take 2*3*4, or 5 * 6.", "<p>Take 2*3*4, or 5 * 6.</p>"),
        ("* One\n* Two", "<ul><li>One</li><li>Two</li></ul>"),
        ("6. Fire\n\n   It burnt.\n\n7) Ice", '<ol><li value="6">Fire<br>It burnt.</li><li value="7">Ice</li></ol>'),
        ("**1. Fire**\n**2.** Ice", '<li value="1"><strong>Fire</strong></li><li value="2">Ice</li>'),
        ("|a|b|\n|-|-|\n||2|", "<tr><td>a</td><td>b</td></tr><tr><td></td><td>2</td></tr>"),
        ("See [2], [T1] and [x](https://a.example).", "<p>See [2], [T1] and [x](https://a.example).</p>"),
        ("**<b>Fire</b>**", "<strong>&lt;b&gt;Fire&lt;/b&gt;</strong>"),
    ],
)
def test_simple_markdown_is_laid_out_and_all_else_stays_text(written, shown):
    assert shown in laid_out(written)


def test_asterisks_that_the_server_quotes_are_kept():
    assert "It was **censored**" in laid_out("It was **censored**.", outcome="server_built")


def test_headline_stands_out_and_the_credit_stands_back():
    markup = laid_out("1. Bron. Stängd. [1] (Bladet)\n\nBron är gammal.", outcome="server_built", sources=[SOURCE])
    assert re.findall("<(strong|small)>(.*?)<", markup) == [("strong", "Bron"), ("small", " (Bladet)")]


def test_doubted_sentence_is_marked_by_code_points_and_keeps_its_footnote():
    text = "🌉🌉 True. **Bold** lie [1]. [?] True."
    markup = laid_out(text, sources=[SOURCE], unsupported=[(text.index("**"), text.rindex(" True"))])
    assert re.findall('<mark class="doubted">(.*?)</mark>', markup) == ["<strong>Bold</strong>", " lie", "."]
    assert 'class="footnote" href="/documents/article:a%3Fb?at=5-9#passage"' in markup


def test_item_that_the_text_does_not_number_can_still_be_asked_about():
    items = [{"number": 1, "title": "Bron", "document_ids": []}]
    assert 'data-say="Mer om nummer 1"' in laid_out("Bron är stängd.", items=items, language="sv")


def test_loss_is_drawn_to_the_left_of_zero():
    columns = [{"name": "shop", "title": "Shop"}, {"name": "profit", "title": "Profit", "unit": "SEK"}]
    markup = laid_out("[T1]", tables=[{"title": "Profit", "columns": columns, "rows": [["A", 3000], ["B", -1000]]}])
    assert re.findall(r'x="([\d.]+)%" width="([\d.]+)%"', markup) == [("25.0", "75.0"), ("0.0", "25.0")]
    assert '<td class="figure">-1,000</td>' in markup
