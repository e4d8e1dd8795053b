"""The tender pages in a browser."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from answers.matrix.making import make_matrix
from store.decisions import decisions
from tests.events import tender

MARKUP = "The supplier shall <script>alert(1)</script> report."


def duty(number):
    return f"The supplier shall clean room {number} every day."


@pytest.fixture(scope="module", autouse=True)
def packs(publish):
    publish([tender("\n\n".join([*map(duty, range(51)), MARKUP]), pack="Städ 27/1"), tender(duty(1), pack="plain")])


def test_uploaded_pdf_is_followed_while_it_is_read_and_shown_with_the_clause_in_view(
    page, send, publish, monkeypatch, fits_a_phone
):
    monkeypatch.setattr("serving.uploads.hand_in", lambda *given: send(*(sent.event.to_bytes() for sent in given[-1])))
    canvas = Canvas(content := io.BytesIO())
    canvas.drawString(70, 120, duty(7))
    canvas.drawString(70, 90, "Tenders must be submitted by 2027-03-01 23:59.")
    canvas.showPage()
    canvas.drawInlineImage(Image.new("L", (40, 40), "grey"), 50, 200, 500, 500)
    canvas.save()
    page.clock.install()
    page.goto("/tenders")
    fits_a_phone()
    page.get_by_label("Name of the pack").fill("Bro 2027/å")
    page.get_by_label("Files or a zip").set_input_files(
        [
            {"name": name, "mimeType": "application/pdf", "buffer": pdf}
            for name, pdf in [("a.pdf", content.getvalue()), ("cut.pdf", b"%PDF-1.7 and no more")]
        ]
    )
    page.get_by_role("button", name="Upload and read").click()
    expect(page.get_by_role("status")).to_contain_text("Files to go: 2")
    publish()
    page.clock.fast_forward(2000)
    expect(page.locator(".paper .here rect")).to_be_in_viewport(timeout=15_000)
    unread = page.get_by_role("status").get_by_role("link", name="a.pdf, page 2")
    assert page.request.get(unread.get_attribute("href")).headers["content-type"] == "image/png"
    for tab, words in [("Summary", "2027-03-01 23:59"), ("Coverage", "cut.pdf"), ("Files", "Highlighted PDF")]:
        page.get_by_role("link", name=tab).click()
        expect(page.locator("#view").get_by_text(words, exact=True).first).to_be_visible()
        fits_a_phone()


def test_keys_step_across_the_lists_pages_and_save_what_was_typed(page, database, fits_a_phone):
    page.goto("/tenders/Städ 27%2F1?status=none")
    page.get_by_role("link", name=duty(48)).click()
    for key in ("ArrowDown", "j"):
        page.keyboard.press(key)
    current = page.locator("#rows [aria-current]")
    expect(current).to_contain_text(duty(50))
    expect(current).to_be_focused()
    page.keyboard.press("e")
    expect(page.get_by_label("Answer")).to_be_focused()
    page.keyboard.type("Okej.")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(page.locator(".paper mark")).to_have_text(MARKUP)
    assert [decision.answer for decision in decisions(database, "Städ 27/1").values()] == ["Okej."]
    page.get_by_role("button", name="Dismiss").click()
    expect(current).to_contain_text("dismissed")
    fits_a_phone()


def test_forms_work_without_the_script_and_an_amended_answer_is_flagged(page, database, publish):
    page.route("**/tenders.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.goto("/tenders/plain")
    page.get_by_label("Answer").fill("Yes,\ndaily.")
    page.get_by_label("Owner").fill("Åsa")
    page.get_by_role("button", name="Save").click()
    publish([tender(duty(1).replace("day", "week"), pack="plain")])
    page.get_by_role("link", name="Matrix").click()
    expect(page.locator("#chosen")).to_contain_text(f"It read: {duty(1)}")
    page.get_by_label("The answer still holds").check()
    page.get_by_label("Owner").fill("")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Add a row").click()
    page.get_by_role("textbox", name="Requirement").fill("Visit the site.")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Amendments").click()
    expect(page.locator("del")).to_have_text(duty(1))
    matrix = make_matrix(database, "plain")
    answer, own = matrix.decisions.values()
    assert (answer.owner, answer.answer, own.own_text) == (None, "Yes,\ndaily.", "Visit the site.")
    assert not answer.is_outdated(matrix.requirements[0].text)
