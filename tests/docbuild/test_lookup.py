import itertools

import pytest

from da_ref.docbuild.lookup import look_up, named_numbers, scaled
from da_ref.docbuild.outputs import output_html
from da_ref.docbuild.tables import read, read_markdown

BOARD = """\
PACS
method         accuracy                gap closed  seconds
source only    0.619 ± 0.004                           1.5
CDAN+E         0.890 (0.870 to 0.910)        0.74      2.5
DAN            0.901                         0.77     13.0
target oracle  0.984

Office-31
method       accuracy
source only     0.817
"""


def find(output, path):
    return look_up(named_numbers(read(output)), path.split(" > "))[1]


@pytest.mark.parametrize(
    ("output", "path", "value"),
    [
        (BOARD, "DAN > accuracy", "0.901"),
        (BOARD, "source only > seconds", "1.5"),
        (BOARD, "Office-31 > source only > accuracy", "0.817"),
        (BOARD, "PACS > source only > accuracy > ±", "0.004"),
        (BOARD, "CDAN+E > accuracy > high", "0.910"),
        ("DANN  peak 0.93  late 0.68\nADDA  peak 0.97  late 0.17", "ADDA > late", "0.17"),
        ("source only 0.585\nweighted    0.649", "source only", "0.585"),
        ("severity     1     2\nblur     0.040 0.052\nfog      0.175 0.556", "fog > 2", "0.556"),
        ("contrast  prior  CORAL\n0.2  0.1  0.548\n0.2  0.3  0.625", "0.2 > 0.3 > CORAL", "0.625"),
        ("on the new camera: before 0.58, after 0.83", "after", "0.83"),
        ("error with 64 features 0.12", "error with 64 features", "0.12"),
    ],
)
def test_a_number_is_found_by_its_names(output, path, value):
    assert find(output, path) == value


@pytest.mark.parametrize(
    ("output", "path"),
    [
        (BOARD, "DAN"),
        (BOARD, "target oracle"),  # it has one number today, but the column could change
        (BOARD, "source only > accuracy"),
        (BOARD, "CDAN > accuracy"),
        (BOARD, "DAN > 2"),
        (BOARD, "DAN > accuracy > ±"),
        (BOARD, "target oracle > seconds"),
        ("accuracy: 0.58 -> 0.83", "accuracy"),
        ("accuracy: 0.83 (was 0.58)", "accuracy"),
        ("accuracy 0.83 (was 0.58)", "accuracy"),
        ("accuracy 0.83, was 0.58", "accuracy"),
        ("accuracy 0.58 before, 0.83 after", "accuracy"),
        ("after 0.58\nafter 0.83", "after"),
        ("method  mean  worst\nDAN  0.5  0.1\nDAN  0.6  0.2", "DAN > mean"),
    ],
)
def test_a_lookup_fails_unless_exactly_one_number_fits(output, path):
    with pytest.raises(ValueError):
        find(output, path)


def test_no_order_of_rows_columns_or_phrases_changes_an_answer():
    values = {row: {c: f"0.{i}{j}" for j, c in enumerate("xyz")} for i, row in enumerate("abc")}
    for rows, columns in itertools.product(*map(itertools.permutations, ("abc", "xyz"))):
        lines = [["name", *columns], *([r, *(values[r][c] for c in columns)] for r in rows)]
        table = "\n".join("".join(f"{cell:<6}" for cell in line) for line in lines)
        words = "\n".join(
            f"{r}: " + ", ".join(f"{c} {values[r][c]}" for c in columns) for r in rows
        )
        assert find(table, "b > z") == find(words, "b > z") == "0.12"


def test_a_record_in_markdown_is_read_alike():
    record = "|Job|Size|ms|\n|---|---|--:|\n|CORAL|small|3.0|\n|CORAL|large|**1,532.6**|"
    assert look_up(named_numbers(read_markdown(record)), ["CORAL", "large", "ms"])[1] == "1,532.6"


def test_scaling_keeps_the_digits():
    assert [scaled("+0.056", 100), scaled("-0.023", -100)] == ["5.6", "2.3"]
    assert [scaled("0.730†", 100), scaled("0.5", 100)] == ["73.0†", "50"]
    assert scaled("-0.000", 100) == "0.0"


def test_a_leaderboard_is_sorted_with_the_best_marked_and_the_oracle_below():
    html = output_html(BOARD.split("\n\n")[0], "accuracy")
    order = [html.index(f">{name}") for name in ("DAN <span", "CDAN+E", "source only", "target")]
    assert order == sorted(order) and html.count('class="best"') == 1
    assert 'source only <span class="best">' in output_html(BOARD, "lowest seconds")
    with pytest.raises(ValueError, match="no column 'mean'"):
        output_html(BOARD, "mean")


def test_cells_stay_text():
    assert "<b>" not in output_html("<b>\n<b>  <b>x\n<b>  0.5\n\n<b> 0.5")
