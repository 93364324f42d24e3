from playwright.sync_api import expect


def test_the_viewer_lists_the_routes_without_asking_another_host(page, server):
    page.goto(f"{server.url}/docs")

    expect(page.get_by_text("/predict/stream", exact=True)).to_be_visible()
