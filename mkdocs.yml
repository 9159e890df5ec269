site_name: da_ref
site_description: Domain adaptation, explained by code that runs
strict: true
hooks: [da_ref/docbuild/hooks.py]
watch: [snippets, da_ref]
exclude_docs: |
  *.toml
  records/

theme:
  name: material
  font: false
  icon:
    logo: material/swap-horizontal-circle-outline
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.top
    - search.highlight
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to the dark theme }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to the light theme }
extra_css: [assets/site.css]
extra_javascript: [assets/notes.js]
extra:
  generator: false
  notebooks: [example, your-data] # shown as pages too; every page with snippets has a download

validation:
  nav:
    omitted_files: warn
  links:
    absolute_links: relative_to_docs
    anchors: warn
    unrecognized_links: warn

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - md_in_html
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.snippets: { base_path: docs/records, check_paths: true }
  - pymdownx.superfences
  - pymdownx.tabbed: { alternate_style: true }
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search:
      separator: '[\s\-,:;()/]+' # so that "(ERM)" in a heading is found as ERM
  - mkdocs-jupyter:
      include: ["*notebooks/*.ipynb"]
      execute: false
      cache: false
      include_source: true
      no_prompt: true
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            merge_init_into_class: true
            members_order: source
            inherited_members: true
            docstring_section_style: list
            heading_level: 3

nav: # in the order of course.md, so that the footer leads to the next lesson
  - Home: index.md
  - Start:
      - The course: course.md
      - A worked example: example.md
      - Move the sliders: explore.md
      - Settings: settings.md
      - Theory: theory.md
  - Fixed features:
      - Alignment: discrepancy.md
      - Alignment in use: alignment-in-use.md
      - Reweighting: reweighting.md
      - Label shift: label-shift.md
      - AutoAdapt: autoadapt.md
  - Apply:
      - Your own data: your-data.md
      - Is my model still right?: audit.md
      - Choosing without target labels: choosing.md
  - Train a network:
      - Adapt your own network: own-network.md
      - Deep alignment: deep-alignment.md
      - Adversarial alignment: adversarial.md
      - Self-training: self-training.md
      - Pixel-level adaptation: pixel-level.md
      - Test-time adaptation: test-time.md
      - Domain generalisation: generalization.md
  - Compare:
      - Benchmarks: benchmarks.md
      - Every method: methods.md
      - Which method?: practice.md
      - Write your own method: own-method.md
  - Further:
      - Regression: regression.md
      - Deep methods on digits: digits.md
      - How these numbers are checked: checks.md
      - Speed: speed.md
  - Reference:
      - API:
          - da_ref.shallow: api/shallow.md
          - da_ref.deep: api/deep.md
          - da_ref.theory: api/theory.md
          - da_ref.evaluate: api/evaluate.md
          - da_ref.data: api/data.md
      - Notebooks:
          - A worked example: notebooks/example.ipynb
          - Your own data: notebooks/your-data.ipynb
      - Glossary: glossary.md
      - References: references.md
      - Contributing: contributing.md
