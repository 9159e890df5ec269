import json
from functools import partial

import pytest
from markdown import markdown

from da_ref.docbuild import addresses
from da_ref.docbuild.cross_links import CrossLinks
from da_ref.docbuild.directives import Directives
from da_ref.docbuild.extension import Gate
from da_ref.docbuild.notebook import notebook
from da_ref.docbuild.process import Run
from da_ref.docbuild.runner import Verified

RUN = Run(
    "method  accuracy   paper\nCORAL       0.75  23.70†\n--- figure bars ---\n",
    {"bars.png": b"PNG"},
)
WORK = '[{}]\nauthors = ["Wang, D."]\nyear = 2021\ntitle = "T"\nvenue = "V"\nurl = "https://a.test/{}"\n'


@pytest.fixture
def render(project):
    project.program(
        "from da_ref import shallow\nshallow.CORAL()", stated="# tolerance: 0.1 for paper"
    )
    keys = ("wang2021one", "wang2021two", "ganin2016")
    project.write("docs/references.toml", "".join(WORK.format(key, key) for key in keys))
    project.write("docs/checks.md", "")
    project.write("docs/api/shallow.md", "::: da_ref.shallow.correlation_alignment.CORAL\n")
    project.write("docs/glossary.md", "label shift, prior shift\n:   A change in $P(y)$.\n")

    def render(text, skipped=None, page="index.md"):
        results = {"page/demo": Verified(project.snippet, RUN, skipped=skipped)}
        render.directives = directives = Directives(project.root, results)
        directives.page, gate = page, Gate(directives)
        layout = ["toc", "def_list", "pymdownx.details", "pymdownx.superfences"]
        html = markdown(text, extensions=[*layout, gate, CrossLinks(directives)])
        assert gate.faults == []
        return html

    return render


def test_each_number_names_its_source(render, project):
    html = render("{{ page/demo > CORAL > accuracy }}")
    assert "Printed by page/demo.py: row “CORAL”, column “accuracy”" in html and ">0.75<" in html
    html = render("{{ paper ganin-office > DANN * 100 }}")
    assert 'class="published"' in html and "Table 3" in html and ">73.0†<" in html
    project.write("docs/records/run.txt", "steps 20, score 0.25\n")
    html = render("{{ record run > score }}\n\n{{ record run }}")
    assert ">0.25<" in html and html.count("not re-run by the build") == 2


def test_output_is_a_table_under_a_label_with_its_tolerance(render):
    html = render("{{ snippet page/demo }}")
    assert '<th scope="col">accuracy</th>' in html and "figure bars" not in html
    assert '<span class="published">23.70†</span>' in html
    assert 'checks.md#one-path-for-a-number">Verified by this build</a>' in html
    assert "to within 0.01; 0.1 for paper." in html


def test_skipped_snippet_is_labelled_everywhere(render):
    lookup = "{{ page/demo > CORAL > accuracy }}"
    for text in ("{{ snippet page/demo }}", "![A](figure:page/demo#bars)", lookup):
        assert "not re-run" in render(text, skipped="no data").lower()
        assert "not re-run" not in render(text).lower()


def test_directives_work_in_solutions_and_stay_as_typed_in_code(render):
    html = render("??? success\n\n    {{ snippet page/demo }}\n\n    ![A](figure:page/demo#bars)")
    assert html.index("<details") < html.index("data-snippet") < html.index("<img")
    assert html.endswith("</details>")
    assert "{{ a &gt; b }} @x2000 $y$" in render("`{{ a > b }} @x2000 $y$`")
    assert "{{ snippet absent }}" in render("```text\n{{ snippet absent }}\n```")


def test_caption_takes_lookups_and_its_html_stays_text(render):
    html = render("![A <b>bold</b> {{ page/demo > CORAL > accuracy }}](figure:page/demo#bars)")
    assert 'alt="A &lt;b&gt;bold&lt;/b&gt; 0.75"' in html
    assert "<b>" not in html and ">0.75</a></figcaption>" in html


def test_citations_lead_to_the_work_and_namesakes_get_letters(render):
    html = render("@wang2021one [@wang2021two; @wang2021one]\n\n{{ references }}")
    assert "Wang (2021b)</a>" in html and "Wang, 2021c</a>; " in html
    assert html.count('href="https://a.test/wang2021two"') == 2


def test_formulas_and_source(render):
    assert "<mfrac>" in render(r"$\frac{a}{b}$") and 'display="block"' in render("$$\nx<y\n$$")
    assert "<msup><mo" not in render(r"$\Big(x\Big)^2$")  # Chromium would not enlarge it
    assert "</mtext><mi></mi>" in render(r"$\frac{\text{a} - \text{b}}{2}$")  # nor space the sign
    assert "</math>,</span> and" in render("$a$, and $b$")
    assert 'largeop="false"' in render(r"$a \odot b$")
    lines = "$$\n\\begin{aligned} a &= b \\\\ &%s c \\end{aligned}\n$$"
    assert render(lines % "+") == render(lines % "{}+")
    assert "tomllib" in render("{{ source da_ref.docbuild.mutate.find_mutations }}")


def test_section_and_api_entry_link_to_each_other(render):
    dotted = "da_ref.shallow.correlation_alignment.CORAL"
    html = render("## Aligning (CORAL)\n\nText.\n\n{{ snippet page/demo }}\n\n## Other")
    assert html.index(f"/api/shallow.md#{dotted}") < html.index("Text.")
    entry = render.directives.api.link_entries(f'<h3 id="{dotted}">C</h3>', {"index.md": "../"})
    assert 'href="../#aligning-coral"' in entry and 'href="../#snippet-page-demo"' in entry


def test_a_section_explains_what_its_text_names_and_its_snippet_uses(render):
    assert "In the API" not in render("## Whitening\n\nTry `CORAL(reg=0)`.")
    assert "In the API" not in render("## Whitening\n\n{{ snippet page/demo }}")
    assert "In the API" in render("## Whitening\n\nTry `CORAL(reg=0)`.\n\n{{ snippet page/demo }}")


@pytest.mark.parametrize("module", ["da_ref", "da_ref.evaluate", "da_ref.evaluate.x"])
def test_an_entry_is_linked_however_it_is_imported(render, project, module):
    project.write("docs/api/evaluate.md", "::: da_ref.evaluate.x.diagnose\n")
    project.program(f"from {module} import diagnose\ndiagnose()")
    assert "evaluate.md#da_ref.evaluate.x.diagnose" in render("{{ snippet page/demo }}")


def test_an_entry_that_no_snippet_uses_leads_to_the_examples_of_its_file(render, project):
    near, far = "da_ref.shallow.correlation_alignment.coral", "da_ref.shallow.jda.JDA"
    used = "da_ref.shallow.correlation_alignment.CORAL"
    project.write("docs/api/shallow.md", f"::: {used}\n::: {near}\n::: {far}\n")
    render("{{ snippet page/demo }}")
    link = partial(render.directives.api.link_entries, urls={"index.md": "../"})
    assert "snippet-page-demo" in link(f'<h3 id="{near}">C</h3>')
    assert "snippet-page-demo" not in link(f'<h3 id="{far}">J</h3>')


def test_a_term_explains_itself_at_its_first_use_in_prose(render):
    html = render("# Label shift\n\n`label shift` *and* Prior\nshifts, then label shift.")
    assert html.count('class="term"') == 1 and ">Prior\nshifts</a>, then" in html
    assert "<math" in html.partition('id="term-label-shift"')[2]
    html = render("label shift, prior shift\n:   A change.", page="glossary.md")
    assert 'id="label-shift"' in html and 'id="prior-shift"' in html


def test_addresses_come_from_the_environment(monkeypatch):
    for name in ("REPO_URL", "SITE_URL", "GITHUB_SERVER_URL", "GITHUB_REPOSITORY"):
        monkeypatch.delenv(name, raising=False)
    assert addresses.site() is None and 'pip install ".[deep]"' in addresses.install(None)
    monkeypatch.setenv("GITHUB_REPOSITORY", "Ada/da_ref")
    assert addresses.site() == "https://ada.github.io/da_ref/"
    assert '"da_ref[deep] @ git+https://github.com/Ada/da_ref"' in addresses.install("deep")
    monkeypatch.setenv("REPO_URL", "https://git.test/r")
    monkeypatch.setenv("SITE_URL", "https://site.test/docs")
    assert addresses.site() == "https://site.test/docs/" and "git.test/r" in addresses.clone()


@pytest.mark.parametrize(
    ("code", "needs"),
    [
        ("from da_ref import shallow", ["no extra", "No downloads"]),
        ("from da_ref import data, deep\ndeep.fit(data.usps())", ["`deep` extra", "USPS"]),
        (
            "from da_ref.data import embed, pacs\nembed(pacs(1))",
            ["`pretrained` extra", "PACS", "dinov2"],
        ),
    ],
)
def test_notebook_holds_the_programs_and_names_what_they_need(project, code, needs):
    project.program(code)
    page = "# T\n\n## Section\n\n{{ snippet page/demo }}\n"
    first, heading, cell = json.loads(
        notebook(page, {"page/demo": Verified(project.snippet, RUN)})
    )["cells"]
    assert all(need in "".join(first["source"]) for need in needs)
    assert heading["source"][0] == "## Section\n"
    assert "".join(cell["source"]) == project.snippet.code.rstrip()
    assert "".join(cell["outputs"][0]["text"]) == RUN.output
    assert cell["outputs"][1]["data"]["image/png"] == "UE5H"
