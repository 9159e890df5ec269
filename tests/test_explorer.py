"""The sliders in a real browser, on a bare page that holds the stored grid."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from da_ref.docbuild.outputs import output_html

ROOT = Path(__file__).resolve().parents[1]
OUTPUT = (ROOT / "snippets/explore/grid.out").read_text().partition("--- figure")[0]
TABLES = [[line.split() for line in table.splitlines()] for table in OUTPUT.strip().split("\n\n")]
SHOWN = "#explorer :is(b, .measured)"


@pytest.fixture
def tab(tmp_path):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.getenv("CI") else pytest.skip)("chromium is not on PATH")
    (tmp_path / "other.html").write_text("Another page")
    (tmp_path / "sliders.html").write_text(
        f"""<div id="explorer" data-grid="grid"><img src="figure.svg"></div>
        <script src="{(ROOT / "docs/assets/explorer.js").as_uri()}" defer></script>
        <div data-snippet="grid">{output_html(OUTPUT)}</div><a href="other.html">away</a>"""
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.goto((tmp_path / "sliders.html").as_uri())
        yield page


def accuracies(tab):
    """Those of source only and CORAL."""
    source_only, _, coral, *_ = map(float, tab.locator(".measured").all_inner_texts())
    return source_only, coral


def test_following_the_page_shows_a_gain_and_then_harm(tab):
    contrast, share = tab.get_by_role("slider").all()
    for _ in range(2):
        contrast.press("ArrowLeft")
    source_only, coral = accuracies(tab)
    assert coral > source_only + 0.03
    for _ in range(2):
        contrast.press("ArrowRight")
    for end in ("Home", "End"):
        share.press(end)
        source_only, coral = accuracies(tab)
        assert coral < source_only - 0.2


def test_thumbs_and_numbers_agree_after_going_back(tab):
    for slider in tab.get_by_role("slider").all():
        slider.press("Home")
    tab.get_by_role("link").click()
    tab.wait_for_url("**/other.html")
    tab.go_back()
    contrast, share = (int(slider.input_value()) for slider in tab.get_by_role("slider").all())
    table = TABLES[contrast]
    column = [row[-5:][share] for row in table]
    expect(tab.locator(SHOWN)).to_have_text([table[0][0].removeprefix("contrast="), *column])
