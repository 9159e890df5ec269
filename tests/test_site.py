"""The built site, as files and in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from da_ref.docbuild.citations import Library
from da_ref.docbuild.mutate import find_mutations
from da_ref.docbuild.snippet import Snippet

ROOT = Path(__file__).resolve().parents[1]
SOURCES = [*ROOT.glob("docs/*.md"), *ROOT.glob("docs/api/*.md")]
PAGES = [
    *(p.relative_to(ROOT / "docs").as_posix()[:-3] for p in sorted(SOURCES)),
    "notebooks/example",
    "notebooks/your-data",
]
ACRONYMS = """ADDA AdaptSegNet AutoAdapt BBSE CDAN CORAL CyCADA DAN DANN DRO EATA EM ERM IRM JDA
    M3SDA MCC MMD MME OT PixelDA SAR SHOT Tent TTT""".split()  # noqa: SIM905
# What a search must show first, unfolded: the start of its address, and words of its title.
SEARCHES = {
    **{acronym: ("(?!api/)", acronym) for acronym in ACRONYMS},
    "CORAL": ("discrepancy/", "(CORAL)"),
    "Deep CORAL": ("deep-alignment/", "Deep CORAL"),
    "Office-31": ("benchmarks/", "Office-31"),
    "domain generalization": ("generalization/", "eneralisation"),
    "maximum mean discrepancy": ("discrepancy/", "(MMD)"),
    "covariate shift": ("glossary/", "Covariate shift"),
    "batch normalization": ("glossary/", "Batch normalisation"),
    "pseudo-label": ("self-training/", "Pseudo-labels"),
    "deep.fit": ("api/deep/", "deep.fit"),
    "compare": ("api/evaluate/", "evaluate.compare"),
}
SUBPATH, REPOSITORY = "/da_ref/", "https://example.org/da_ref"
EMPTY_INDEX = {
    "config": {"lang": ["en"], "separator": " ", "pipeline": [], "fields": {}},
    "docs": [],
}
FAULTS = """async () => {
  document.querySelectorAll("article details").forEach((e) => (e.open = true));
  document.body.offsetHeight;
  await document.fonts.ready;
  const all = (selector) => [...document.querySelectorAll(`article ${selector}`)];
  const shown = (selector) => all(selector).filter((e) => e.checkVisibility());
  const size = (e) => parseFloat(getComputedStyle(e).fontSize);
  const wide = (e) => e.scrollWidth > e.clientWidth + 1;
  // Figures have 12-point text, and an SVG point is 4/3 of a pixel.
  const text = (e) => 16 * e.width / e.naturalWidth;
  const faults = {
    "sideways scroll": [document.documentElement, ...all("div.formula")].filter(wide),
    "no alt text": all("img").filter((e) => e.alt.length < 10),
    "image not loaded": shown("img").filter((e) => !e.naturalWidth),
    "small figure": shown("figure img").filter((e) => text(e) < 8.5),
    "wrong theme": shown("figure img").filter((e) =>
      e.src.endsWith("dark") !== (document.body.dataset.mdColorScheme === "slate")),
    "copy button over code": shown(".md-code__nav").filter((e) => {
      const code = e.parentNode.querySelector("code");
      const text = code.getBoundingClientRect().top + parseFloat(getComputedStyle(code).paddingTop);
      return e.getBoundingClientRect().bottom > text + 1;
    }),
    "first column not fixed": shown(".results tbody th").filter((e) =>
      getComputedStyle(e).position !== "sticky"),
    "output wraps": shown(".jp-OutputArea-output pre").filter((e) =>
      getComputedStyle(e).whiteSpace !== "pre"),
    "small formula": shown("math").filter((e) => size(e) < 13),
    "no maths font": shown("math").filter(() => ![...document.fonts].some(
      (font) => font.family.includes("STIX") && font.status === "loaded")),
  };
  return Object.entries(faults).flatMap(([fault, elements]) =>
    elements.map((e) => `${fault}: ${(e.src || e.textContent).slice(0, 90)}`));
}"""


expect.set_options(timeout=30_000)  # a busy machine is no fault


class Pages(SimpleHTTPRequestHandler):
    """Serves the site as GitHub Pages does: under a subpath, with its own page for a wrong one."""

    def log_message(self, *arguments):
        pass

    def send_error(self, code, *arguments):
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(Path(self.directory + SUBPATH, "404.html").read_bytes())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("www") / SUBPATH.strip("/")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", folder]
    addresses = {"SITE_URL": f"https://example.org{SUBPATH}", "REPO_URL": REPOSITORY}
    built = subprocess.run(
        command, cwd=ROOT, env=os.environ | addresses, capture_output=True, text=True
    )
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(scope="module")
def url(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}{SUBPATH}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.getenv("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        # Indexing takes the browser longer than anything else on a page.
        context.route("**/search_index.json", lambda route: route.fulfill(json=EMPTY_INDEX))
        yield context.new_page()


def address(url, page):
    return url if page == "index" else f"{url}{page}/"


def test_links_and_anchors_lead_somewhere(site):
    pages = {path: path.read_text() for path in site.rglob("index.html")}
    # An id on a link only keeps the address of a section that has moved.
    ids = re.compile(r'<(?!a )\w+\b[^>]* id="([^"]+)"')
    anchors = {path: {"", *ids.findall(text)} for path, text in pages.items()}
    broken = []
    for path, text in pages.items():
        for link in set(
            re.findall(r'<(?:a|img|link|script)\b[^>]* (?:href|src)="(?!\w+:)([^"]*)"', text)
        ):
            target = urlsplit(urljoin(path.as_uri(), html.unescape(link)))
            file = Path(unquote(target.path))
            file = file / "index.html" if file.is_dir() else file
            anchor = unquote(target.fragment)
            if not (file.exists() and anchor in anchors.get(file, [anchor])):
                broken.append(f"{path.relative_to(site)}: {link}")
    assert len(pages) == len(PAGES) and not broken, "\n".join(broken)


def test_every_page_with_programs_downloads_as_a_notebook(site):
    for page in set(PAGES) - {"index"}:
        text = (site / page / "index.html").read_text()
        snippets = [Snippet(ROOT, name) for name in re.findall(r'data-snippet="([^"]+)"', text)]
        if programs := {s.code.rstrip() for s in snippets if not s.arguments}:
            (link,) = re.findall(r'href="([^"]+)" download', text)
            cells = json.loads((site / page / link).read_text())["cells"]
            first, *sources = ("".join(cell["source"]) for cell in cells)
            assert programs <= set(sources) and "pip install" in first and "ownloads" in first


def test_the_footer_leads_through_the_course(site):
    course = (ROOT / "docs/course.md").read_text()
    lessons = re.findall(r"^\| \d+ \| \[([^]]+)\]\(([\w-]+)\.md\)", course, re.MULTILINE)
    page, visited = "course", []
    while page != lessons[-1][1]:
        text = (site / page / "index.html").read_text()
        (page,) = re.findall(r'href="\.\./([\w-]+)/" class="[^"]*footer__link--next', text)
        title = (ROOT / f"docs/{page}.md").read_text().partition("\n")[0].removeprefix("# ")
        visited.append((title, page))
    assert [stop for stop in visited if stop[1] != "methods"] == lessons


def test_every_work_has_an_address():
    works = Library(ROOT / "docs").works
    assert [key for key, work in works.items() if not work.url.startswith("http")] == []


def test_install_commands_name_the_repository(site):
    assert f"git+{REPOSITORY}" in (site / "index.html").read_text()


def test_a_method_and_its_entry_link_to_each_other(tab, url):
    tab.goto(address(url, "adversarial"))
    tab.locator(":is(h2, h3) + .api-links").get_by_role(
        "link", name="DANN", exact=True
    ).first.click()
    tab.locator(":target + .api-links a").first.click()
    expect(tab).to_have_url(re.compile(r"/adversarial/#.*\bdann$"))


def test_every_method_and_tool_leads_to_its_section_and_an_example(site):
    pages = "".join(path.read_text() for path in site.glob("api/*/index.html"))
    entries = {
        re.match(r"[\w.]+", part)[0].rpartition(".")[2]: part
        for part in pages.split('<h3 id="da_ref.')[1:]
    }
    names = {*ACRONYMS, "LinearOT", "LabelShift", "DeepAdapter", "diagnose", "audit", "compare"}
    found = {name: entries[name] for name in names - {"BBSE", "DRO", "EM", "MMD", "OT"}}
    assert [n for n, e in found.items() if "Explained in:" not in e or "Examples:" not in e] == []
    assert [name for name, entry in entries.items() if "Examples:" not in entry] == []


def test_entries_show_inherited_methods(site):
    assert re.search(r'id="[\w.]+\.CORAL\.predict"', (site / "api/shallow/index.html").read_text())


def test_missing_page_is_styled_and_leads_home(tab, url):
    tab.goto(f"{url}no/such/page/")
    expect(tab.locator(".md-header")).to_have_css("background-color", "rgb(18, 57, 91)")
    tab.locator("article").get_by_role("link", name="home page").click()
    expect(tab).to_have_url(url)


@pytest.mark.parametrize(
    ("kind", "words"), [("measured", "Printed by"), ("published", "Published by"), ("term", " ")]
)
def test_a_note_opens_by_tap_and_by_keyboard(tab, url, kind, words):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(address(url, "adversarial"))
    opener, note = tab.locator(f"a.{kind}:visible").first, tab.locator(".note-box")
    opener.click()
    expect(note).to_contain_text(words)
    expect(note).to_be_in_viewport(ratio=0.99)
    tab.keyboard.press("Escape")
    expect(note).to_have_count(0)
    for key in ("Enter", "Tab"):
        tab.keyboard.press(key)
    expect(note.locator("a")).to_be_focused()


def test_every_method_has_a_mutation():
    from da_ref import deep, shallow

    # These train on the source alone, and have no adapting step to turn off.
    baselines = {"Method", "SourceOnly", "SmoothedSource", "RotationNet", "ERM", "UnitLength"}
    exported = [getattr(part, name) for part in (deep, shallow) for name in part.__all__]
    classes = [c for c in exported if isinstance(c, type)]
    methods = {c.__name__ for c in classes if hasattr(c, "fit") or hasattr(c, "forward")}
    assert methods - baselines <= {mutation.method for mutation in find_mutations(ROOT)}


@pytest.mark.parametrize("page", PAGES)
def test_page_is_sound_at_phone_and_desktop_width(tab, url, page):
    faults = []
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.route(
        lambda requested: not requested.startswith(url),
        lambda route: (faults.append(f"outside request: {route.request.url}"), route.abort()),
    )
    tab.set_viewport_size({"width": 1366, "height": 800})
    tab.goto(address(url, page))
    faults += [f"desktop, {fault}" for fault in tab.evaluate(FAULTS)]
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.evaluate("document.body.dataset.mdColorScheme = 'slate'")
    faults += [f"phone, dark, {fault}" for fault in tab.evaluate(FAULTS)]
    assert not faults, "\n".join(faults)


def test_home_page_fits_one_screen(tab, url):
    tab.set_viewport_size({"width": 1366, "height": 768})
    tab.goto(url)
    for part in (".hero img:visible", ".hero .snippet", ".hero ul"):
        expect(tab.locator(part)).to_be_in_viewport(ratio=0.99)


@pytest.fixture(scope="module")
def searching(browser, url):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(f"{url}?q=domain")
        expect(tab.locator(".md-search-result__item").first).to_be_visible(timeout=120_000)
        yield tab


@pytest.mark.parametrize("query", SEARCHES)
def test_search_shows_the_section_or_entry_first(searching, url, query):
    page, title = SEARCHES[query]
    searching.locator(".md-search__input").fill(query)
    searching.keyboard.press("End")  # the theme searches when a key is released
    unfolded = searching.locator(".md-search-result__item").first.locator("> a")
    whole = re.compile(re.escape(title) + r"(?!\w)")
    found = unfolded.filter(has=searching.locator(":is(h1, h2)", has_text=whole)).first
    expect(found).to_have_attribute("href", re.compile(re.escape(url) + page))


def test_the_search_worker_is_mended(site):
    (worker,) = site.glob("assets/javascripts/workers/search.*.min.js")
    assert worker.read_text().count('.id+","}') == 1


@pytest.mark.parametrize("page", ["index", "example", "adversarial"])
def test_copy_button_yields_the_verified_program(tab, url, page):
    tab.goto(address(url, page))
    tab.evaluate("document.querySelectorAll('details').forEach((e) => (e.open = true))")
    snippets = tab.locator(".snippet").all()
    assert snippets
    for shown in snippets:
        shown.locator("button[data-clipboard-target]").click()
        copied = tab.evaluate("navigator.clipboard.readText()")
        assert copied == Snippet(ROOT, shown.get_attribute("data-snippet")).code.rstrip("\n")


def test_sliders_show_the_verified_grid_by_keyboard(tab, url):
    tab.goto(address(url, "explore"))
    tables = tab.locator('[data-snippet="explore/grid"] table')
    ends = (
        ("End", "0.6", tables.last.locator("tr > :last-child"), "100%"),
        ("Home", "0.2", tables.first.locator("tr > :nth-child(2)"), "0%"),
    )
    for key, contrast, column, position in ends:
        for slider in tab.get_by_role("slider").all():
            slider.press(key)
        shown = tab.locator("#explorer :is(b, .measured)")
        expect(shown).to_have_text([contrast, *column.all_text_contents()])
        expect(tab.locator(".samples")).to_have_css("background-position-y", position)


def test_sliders_fall_back_to_a_picture(browser, url):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(address(url, "explore"))
        expect(tab.locator("#explorer img:visible")).to_have_count(1)
