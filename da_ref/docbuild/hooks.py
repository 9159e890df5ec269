"""The site build: check the pages, verify every snippet, then give MkDocs the results.

With `preview` under `extra` in the configuration, nothing runs and faults are only reported.
"""

import html
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from da_ref.docbuild import addresses, search
from da_ref.docbuild.cross_links import CrossLinks
from da_ref.docbuild.directives import Directives
from da_ref.docbuild.extension import Gate
from da_ref.docbuild.glossary import Glossary
from da_ref.docbuild.lint import lint
from da_ref.docbuild.notebook import notebook, programs
from da_ref.docbuild.problems import GateError
from da_ref.docbuild.runner import stored, verify_all
from da_ref.docbuild.snippet import find_snippets

MATHS_FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"
# nbconvert loads MathJax and Mermaid from other sites. The notebooks need neither.
OUTSIDE_SCRIPTS = re.compile(r"<!-- Load mathjax -->.*<!-- End of mermaid configuration -->", re.S)
log = get_plugin_logger("gate")


def on_config(config: MkDocsConfig) -> None:
    """Take the addresses from the environment."""
    config.site_url = config.site_url or addresses.site()
    if address := addresses.repository():  # with repo_url, the theme would call GitHub's API
        config.copyright = f'<a href="{html.escape(address)}">The source of da_ref</a>'


@event_priority(100)  # before mkdocs-jupyter looks for notebooks
def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Run the gate, and add the figures, notebooks and maths font."""
    root = Path(config.config_file_path).resolve().parent
    if config.extra.get("preview"):
        results = {snippet.name: stored(snippet) for snippet in find_snippets(root)}
    elif problems := lint(root):
        raise PluginError("\n".join(map(str, problems)))
    else:
        try:
            results = verify_all(find_snippets(root))
        except GateError as error:
            raise PluginError(str(error)) from None
    directives = Directives(root, results)
    config.markdown_extensions += [Gate(directives), CrossLinks(directives)]  # type: ignore[list-item]

    for page in files.documentation_pages():
        if page.name != "index" and programs(page.content_string, results):
            address = config.site_url + page.url if config.site_url else None
            text = notebook(page.content_string, results, address)
            files.append(_generated(config, f"downloads/{page.name}.ipynb", text.encode()))
            if page.name in config.extra.get("notebooks", []):
                path = root / ".cache" / "notebooks" / f"{page.name}.ipynb"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")  # mkdocs-jupyter reads from disk
                files.append(
                    File(f"notebooks/{path.name}", str(root / ".cache"), config.site_dir, True)
                )
    for name, verified in results.items():
        for file, content in verified.run.figures.items():
            files.append(_generated(config, f"figures/{name}/{file}", content))
    font = Path(str(distribution("ziamath").locate_file(MATHS_FONT))).read_bytes()
    files.append(_generated(config, "assets/maths.ttf", font))
    return files


def _generated(config: MkDocsConfig, path: str, content: bytes) -> File:
    file = File(path, None, config.site_dir, config.use_directory_urls)
    file.content_bytes = content
    return file


def _gate(config: MkDocsConfig) -> Gate:
    return next(each for each in config.markdown_extensions if isinstance(each, Gate))


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> None:
    """Tell the directives which page they are on."""
    _gate(config).directives.page = page.file.src_uri


def on_page_content(content: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    """Report faults in included text and docstrings, and offer the page as a notebook."""
    faults = _gate(config).faults
    for culprit, fault in faults:
        log.warning("docs/%s, at %r: %s", page.file.src_uri, culprit, fault)
    faults.clear()
    download = files.get_file_from_path(f"downloads/{page.file.name}.ipynb")
    if not download or page.file.src_uri.startswith("api/"):
        return content
    link = (
        f'<p class="download" data-search-exclude><a href="{download.url_relative_to(page.file)}" '
        "download>Download these programs as a notebook</a></p>"
    )
    return OUTSIDE_SCRIPTS.sub("", content).replace("</h1>", f"</h1>{link}", 1)


def on_env(env: Environment, config: MkDocsConfig, files: Files) -> None:
    """Every page is rendered by now, so the API entries can link to the sections."""
    pages = files.documentation_pages()
    for file in pages:
        if file.src_uri.startswith("api/") and file.page and file.page.content:
            urls = {other.src_uri: other.url_relative_to(file) for other in pages}
            file.page.content = _gate(config).directives.api.link_entries(file.page.content, urls)


def on_post_template(output: str, template_name: str, config: MkDocsConfig) -> str:
    """The page for a wrong address leads home."""
    home = html.escape(urlsplit(config.site_url or "/").path)
    missing = (
        f'<h1>No such page</h1><p>Search above, or go to the <a href="{home}">home page</a>.</p>'
    )
    return output.replace("<h1>404 - Not found</h1>", missing)


@event_priority(-100)  # after the search plugin has written its index
def on_post_build(config: MkDocsConfig) -> None:
    """Rank the section that explains a name above those that mention it."""
    index = Path(config.site_dir, "search", "search_index.json")
    if index.exists():
        search.rank(index, _gate(config).directives.api, Glossary(Path(config.docs_dir)))
        search.mend_worker(Path(config.site_dir))
