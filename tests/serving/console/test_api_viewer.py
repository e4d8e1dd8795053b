from playwright.sync_api import expect


def test_the_api_can_be_read_and_tried_with_no_network(page):
    page.goto("/docs")
    page.get_by_text("/v1/alerts").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("200", timeout=15_000)
