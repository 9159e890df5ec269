import io

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from da_ref.data import read_tables
from da_ref.shallow import SourceOnly

SOURCE = "file,label,a,b\n007,cat,1.5,2\n008,dog,-3,4e-2\n"
TARGET = "file,a,b\né.png,5,6.5\n"


@pytest.fixture
def read(tmp_path):
    def read(source=SOURCE, target=TARGET, **options):
        for name, content in {"s.csv": source, "t.csv": target}.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_tables(tmp_path / "s.csv", tmp_path / "t.csv", **options)

    return read


def workbook(text, sheets=("Data",)):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"Read me": ["Monday's export"]}).to_excel(book, sheet_name="Notes")
        for sheet in sheets:
            frame = pd.read_csv(io.StringIO(text), dtype={"file": str})
            frame.to_excel(book, sheet_name=sheet, startrow=2)
    return file.getvalue()


def german(text):
    return text.replace(",", ";").replace(".5", ",5")


def indexed(heading):
    return lambda text: "".join(f"{i or heading},{row}\n" for i, row in enumerate(text.split()))


SAVED = {
    "capitals": lambda text: text.replace("file", "File").replace("label", "LABEL"),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": german,
    "quoted decimal commas": lambda text: text.replace("1.5", '"1,5"').replace("6.5", '"6,5"'),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "spaces": lambda text: text.replace(",", " , "),
    "minus sign": lambda text: text.replace("-3", "\N{MINUS SIGN}3"),
    "title": lambda text: "Export of Monday\nFile,x\n\n" + text.replace("\n", ",,\n,,,\n"),
    "totals": lambda text: text + "Total,,1\n",
    "index": indexed(""),
    "index, saved twice": indexed("Unnamed: 0"),
    "xlsx": workbook,
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(read, way):
    for source, target in [read(source=SAVED[way](SOURCE)), read(target=SAVED[way](TARGET))]:
        assert (source.names, target.names) == (("007", "008"), ("é.png",))
        assert source.X.tolist() == [[1.5, 2], [-3, 0.04]]
        assert target.X.tolist() == [[5, 6.5]]
        assert source.labels.tolist() == ["cat", "dog"]


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ('x,"1,234.5",1\ny,"1,200",2', {}, [1234.5, 1200]),
        ("x;1.234,5;1\ny;1.200;2", {}, [1234.5, 1200]),
        ("x;1\N{NO-BREAK SPACE}234,5;1\ny;3;2", {}, [1234.5, 3]),
        ("x;1,234;0,5", {}, [1.234]),
        ('x,"1,200",0.5', {}, [1200]),
        ("x;1,234;1", {"decimal": "."}, [1234]),
        ("x;1;1\n" * 200 + "y;2,5;1", {}, [1] * 200 + [2.5]),
        ("x;1.200;0.5\ny;950;2", {}, [1.2, 950]),
        ("x,1.200,1\ny,950,2", {}, [1.2, 950]),
        ("x,TRUE,1\ny,false,2", {}, [1, 0]),
    ],
)
def test_ways_to_write_a_number(read, rows, options, expected):
    _, target = read(target="file,A,b\n".replace(",", rows[1]) + rows, **options)
    assert target.X[:, 0].tolist() == expected


def test_each_file_has_its_own_encoding(read):
    target = "file,label,a,b\nx,{},1,2\n"
    for label, options in [
        ("café", {}),
        ("café", {"encoding": "cp1252"}),
        ("кот", {"encoding": "cp1251"}),
    ]:
        saved = target.format(label).encode(options.get("encoding", "cp1252"))
        tables = read(SOURCE.replace("cat", label), saved, **options)
        assert [table.labels[0] for table in tables] == [label, label]


def test_a_class_is_one_class_however_it_is_written(read):
    source = "label,a\n1,0\n1.0,0\n0.5,0\nTrue,0\nNone,0\n"
    target = "label;a\n1.0;0\n0,5;0\nTRUE;0\nNone;0\nNA;0\n?;0\nnew;0\n"
    source, target = read(source, target, name=None)
    assert source.labels.tolist() == ["1", "1", "0.5", "True", "None"]
    assert target.labels.tolist() == ["1", "0.5", "True", "None", "", "", "new"]


def test_codes_survive_a_spreadsheet(read):
    source, target = (
        "label,a\n01,0\n0.50,0\n1.1,0\n1.10,0\n",
        "label,a\n1,0\n0.5,0\n1.1,0\n1.10,0\n",
    )
    assert read(source, target, name=None)[1].labels.tolist() == ["01", "0.50", "1.1", "1.10"]


def test_a_row_of_gaps_keeps_its_place(read):
    target = 'a,b,note\n1,2,"two\nlines"\n\nNA,NA,\n , ,\n3,4,\n\n'
    _, table = read("label,a,b\ncat,1,2\n", target, name=None, ignore=["note"])
    np.testing.assert_array_equal(table.X, [[1, 2], [np.nan, np.nan], [3, 4]])


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("label,id,a\ncat,x,1\ndog,y,2\nTotal,,3\n", ["cat", "dog"]),
        ("id,label,a\nx,cat,1\ny,dog,2\nTotal:,,3\n", ["cat", "dog"]),
        ("label,id,a\nsum,x,1\nproduct,y,2\nsum,z,3\n", ["sum", "product", "sum"]),
    ],
)
def test_totals_without_a_name_column(read, rows, labels):
    assert read(rows, rows, name=None, ignore=["id"])[0].labels.tolist() == labels


def test_gaps_and_text_reach_preprocess(read):
    rows = "".join(f"{y},{i % 3 or '?'},{y}s\n" for i, y in enumerate(["cat", "dog"] * 10))
    source, target = read("label,age,ward\n" + rows, "age,ward\n,dogs\n2,cats\n", name=None)
    steps = make_column_transformer((SimpleImputer(), ["age"]), (OneHotEncoder(), ["ward"]))
    model = SourceOnly(preprocess=steps).fit(source.X, source.labels, target.X)
    assert model.predict(target.X).tolist() == ["dog", "cat"]
    for column in ("age", "ward"):
        with pytest.raises(ValueError, match=column):
            SourceOnly().fit(source.X[[column]], source.labels, target.X[[column]])


@pytest.mark.parametrize("ids", [range(12), np.roll(range(5, 17), 4), np.arange(60) ** 2])
def test_a_row_counter_is_named(read, ids):
    text = "label,id,a\n" + "".join(f"cat,{i},0.5\n" for i in ids)
    with pytest.raises(ValueError, match="'id' of .* counts the rows"):
        read(text, text, name=None)
    assert read(text, text, name=None, ignore=["ID"])[0].columns == ("a",)
    assert read(text, text, name=None, dtype={"id": float})[0].X[:, 0].tolist() == list(ids)


def test_codes_can_be_kept_as_text(read):
    _, target = read(target="file,a,b\nx,012,1\n", dtype={"a": str})
    assert target.frame["a"].tolist() == ["012"]


def test_remarks_in_one_file_are_passed_over(read):
    for files in [
        {"source": "file,label,a,b,notes\nx,cat,1,2,ok"},
        {"target": "file,a,b,notes\nx,1,2,3"},
    ]:
        with pytest.warns(UserWarning, match="notes"):
            assert read(**files)[0].columns == ("a", "b")


def test_columns_match_by_name_and_some_target_rows_may_have_labels(read):
    _, target = read(target="b,file,a,label\n2,x,1,\n4,y,3,dog\n6,z,5\n")
    assert target.X.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert [part.tolist() for part in target.labelled] == [[[3, 4]], ["dog"]]


def test_ignored_columns_may_be_in_one_file(read):
    _, target = read(target="file,a,b,notes\nx,1,2,blurred\n", ignore=["notes"])
    assert target.X.tolist() == [[1, 2]]


def test_options(read):
    source, target = read(
        "é;a\nx;1,5\n".encode("cp1252"),
        "a;é\n2,25;\n".encode("cp1252"),
        label="é",
        name=None,
        decimal=",",
        encoding="cp1252",
    )
    assert (source.X.item(), target.X.item(), target.names) == (1.5, 2.25, ("1",))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "file,a,c\nx,1,2\n"}, "'b' is in only one"),
        ({"target": "file,a,a,b\nx,1,2,3\n"}, "2 columns named 'a'"),
        ({"target": "file,a,b\n\nx,1,#DIV/0!\n"}, r"t\.csv, line 3, column 'b'"),
        ({"target": "file,a,b\nx,1,inf\n"}, "'inf' is not a finite"),
        ({"target": "file;a;b\nx;1,500;2\n"}, "two ways.* decimal="),
        ({"target": "file;a;b\nx;1.200;2\ny;950;3"}, "'1.200' could be read in two ways"),
        ({"target": 'file,a,b\nx,1.25,2\ny,"1,300",2'}, "line 3.*two ways"),
        ({"target": "file,a,b\nx,1,2,3,4,5\n"}, "does not fit its header"),
        ({"target": "file,a,b\nx,1,2\nx,1,2,3,4,5\n"}, "line 3"),
        ({"target": "file,a\nx,1\n"}, "'b' is in only one"),
        ({"target": TARGET + "Checked on Monday\n"}, "line 3: 'Checked on Monday' has no features"),
        ({"target": workbook(TARGET, ["May", "June"])}, "'May', 'June'"),
        ({"target": workbook(TARGET)[:500]}, "cannot be read as an .xlsx"),
        ({"source": SOURCE + "009,NA,1,2\n"}, "line 4: the column 'label' is empty"),
        ({"source": SOURCE + "009,Dog,1,2\n"}, "'Dog', 'dog'"),
        ({"target": "file,a,b\nx,1,5,2\n"}, "line 2: a cell lies under no heading"),
        ({"target": "file,a,b\n"}, "no rows"),
        ({"target": "a,b\n2,3\n"}, "no column 'file'"),
        ({"source": SOURCE + "009,,1,2\n"}, "line 4: the column 'label' is empty"),
        ({"source": ""}, "no header with the column 'label'"),
        ({"decimal": ","}, "line 2, column 'a': '1.5'"),
    ],
)
def test_errors_name_the_cause(read, arguments, message):
    with pytest.raises(ValueError, match=message):
        read(**arguments)
