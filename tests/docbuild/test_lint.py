"""Each edit that could put a wrong number on a page is refused, with its file and line."""

import pytest

PAGE = "# Title\n\n{{ snippet page/demo }}\n\n"  # what follows is on line 5


@pytest.fixture
def project(project):
    project.write("snippets/page/demo.out", "score 0.500\ngain +0.056\n--- figure bars ---\n")
    return project


REFUSED = {
    "CORAL reaches 0.99.": 5,
    "It gives .99 there.": 5,
    "It is right 99% of the time.": 5,
    "It is 56 points better.": 5,
    "It is right in 83 per cent of cases.": 5,
    "It runs 8 times faster.": 5,
    "CORAL reaches 99 on PACS.": 5,
    "CORAL reaches `0.99`.": 5,
    "CORAL gives `0.99`.": 5,
    "It is right `99%` of the time.": 5,
    "It prints `accuracy 0.99`.": 5,
    "It ends with `score=0.99`.": 5,
    "| Method | PACS |\n|---|---|\n| CORAL | `0.99` |": 7,
    "Its accuracy is\n$0.99$.": 6,
    "CORAL wins by a margin of 0.12, a figure of 0.99.": 5,
    "It has an error rate of 0.2.": 5,
    "CORAL reaches {{ setting 0.99 }}.": 5,
    "CORAL gives **0.99**.": 5,
    "CORAL gives _0.99_.": 5,
    "So $a = {{ page/demo > score }}$.": 5,
    "## CORAL at 0.99": 5,
    "| Method | PACS |\n|---|---|\n| CORAL | 0.99 |": 7,
    "| Method | Accuracy (%) |\n|---|---|\n| CORAL | 99 |": 7,
    "![CORAL gives 0.99.](figure:page/demo#bars)": 5,
    "![Bars.](figure:page/demo#1)": 5,
    "![Bars.](figure:page/demo)": 5,
    "![Bars at {{ page/demo > absent }}.](figure:page/demo#bars)": 5,
    "It is {{ page/demo > score }.": 5,
    "It is { page/demo > score }}.": 5,
    "It is { page/demo > score }.": 5,
    "{ snippet page/demo }": 5,
    "Text {{ snippet page/demo }}": 5,
    "{{ snippet absent }}": 5,
    "{{ paper ganin-office > absent }}": 5,
    "{{ record absent > a > b }}": 5,
    "{{ source da_ref.constant.absent }}": 5,
    "See @nobody2000.": 5,
    "Text\n$\\frac{a}$": 6,
    "<!-- {{ page/demo > score }} -->": 5,
    "<div>\n{{ page/demo > score }}\n</div>": 6,
    "Try:\n\n    model.fit(X, y)": 7,
    "!!! note\n\n    Try:\n\n        model.fit(X, y)": 9,
    "<pre>model.fit(X, y)</pre>": 5,
    "```text\nfrom da_ref import deep\n```": 5,
    "!!! note\n\n    ```python\n    assert False\n    ```": 7,
}
ALLOWED = """\
In 2016, with Python 3.11, on 2,000 points of 224 pixels and a model of 1.2 GB (Table 4.1).
Use a learning rate of 0.001, a contrast of 0.6, `reg=0.1`, a weight of `0.5` or $\\lambda = 0.75$.
There are 0.6 million images, {{ setting 90% }} squares and a 95% interval. The error is 1.
It reaches {{ page/demo > score }} and gains {{ page/demo > gain * 100 }} points, as
[a paper](https://arxiv.org/abs/1505.07818) says of `{{ a > b }}` and $x^{y_{1}}$.

1. A step.

    Its second paragraph.

| Option | Default |
|---|---|
| `lr` | 0.001 |

??? success "Solution"

    {{ snippet page/demo folded }}

    ![Bars at {{ page/demo > score }}.](figure:page/demo#bars)

```sh
pip install "torch>=2.6"
```
"""


def test_each_fault_is_named_with_its_file_and_line(project):
    for n, text in enumerate(REFUSED):
        project.write(f"docs/{n}.md", f"{PAGE}{text}\n")
    problems = project.problems()
    missed = [
        t for n, (t, line) in enumerate(REFUSED.items()) if f"/{n}.md:{line}:" not in problems
    ]
    assert missed == []


def test_settings_formulas_years_and_sizes_stay_easy(project):
    project.write("docs/index.md", ALLOWED)
    assert project.problems() == ""


@pytest.mark.parametrize(
    "opening",
    ["```py", "~~~Python3", "````python", "``` { .python }", "```", "> ```python", "- ```pycon"],
)
def test_python_fence_is_refused_in_any_spelling(project, opening):
    project.write("README.md", f"```sh\nls\n```\n\n{opening}\nx\n```\n")
    assert "README.md:5: this code fence" in project.problems()


def test_readme_may_repeat_a_snippet_and_its_results(project):
    def problems(text):
        project.write("README.md", f"```python\n{project.snippet.code}```\n\n{text}\n")
        return project.problems()

    assert problems("It gains 5.6<!-- page/demo > gain --> points.") == ""
    assert problems("It gains 0.06<!-- page/demo > gain -->.") == ""
    assert problems("It reaches 50%<!-- page/demo > score -->.") == ""
    for wrong in ("56", "5.7", "-5.6", "0.056"):
        assert "README.md:9: " in problems(f"It gains {wrong}<!-- page/demo > gain --> points.")
    for unchecked in ("5.6", "56", "5.6<!-- page/demo > absent -->", "{{ page/demo > gain }}"):
        assert "README.md:9: " in problems(f"It gains {unchecked} points.")


@pytest.mark.parametrize("output", ["score 0.83 (was 0.58)\n", "score 0.58\nscore 0.83\n"])
def test_accepting_a_reworded_output_cannot_change_a_page_in_silence(project, output):
    project.write("snippets/page/demo.out", output)
    assert "docs/index.md:1: 2 numbers fit" in project.problems()


def test_a_snippet_only_in_a_comment_is_on_no_page(project):
    project.write("docs/index.md", "# Title\n\n<!--\n{{ snippet page/demo }}\n-->\n")
    assert "docs/index.md:4: " in project.problems()
    assert "snippets/page/demo.py:1: no page shows" in project.problems()


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("assert x\n# tolerance: 0.5\n", "demo.py:2: a tolerance of 0.5"),
        ("x = 1\nassert 2 > 1\n# tolerance: 0\n", "demo.py:2: this claim compares only literals"),
        ("assert x\nx.set_title('accuracy 0.99')\n# tolerance: 0\n", "demo.py:2: 0.99 is typed"),
        ("assert x\n# CORAL reaches 0.99\n# tolerance: 0\n", "demo.py:2: 0.99 is typed"),
        ("from da_ref import data\nassert data.pacs(x)\n# tolerance: 0\n", "# tier: benchmark"),
        ("assert x\ndef (\n# tolerance: 0\n", "demo.py:2: invalid syntax"),
    ],
)
def test_faults_of_a_snippet(project, code, fault):
    project.write("snippets/page/demo.py", code)
    assert fault in project.problems()


def test_a_result_typed_in_a_docstring_would_reach_the_api_pages(project):
    project.write("da_ref/constant.py", 'def f():\n    """F.\n\n    It reaches 0.99.\n    """\n')
    assert "da_ref/constant.py:4: 0.99" in project.problems()


@pytest.mark.parametrize("rows", ["DAN   0.1  0.2\nDANN  0.3  0.4", "DAN   0.1\nDANN  0.3"])
def test_a_table_needs_a_heading(project, rows):
    project.write("snippets/page/demo.out", f"score 0.5\n\n{rows}\n")
    assert "demo.out:3: this table needs a heading" in project.problems()
