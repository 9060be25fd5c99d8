import bz2
import csv
import gzip
import io
import json
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

from repldeck_data import load_table
from repldeck_data.loading import files, text_columns, text_source
from repldeck_kernel.errors import DeckError

CLEAN = "zip,name,amount,day\n01234,Zoë,1234.5,2024-01-31\n99501,NA,-0.25,2024-02-01\n"
GERMAN = "zip;name;amount;day\n01234;Zoë;1.234,50;31.01.2024\n99501;NA;-0,25;01.02.2024\n"
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "title and gaps": ("Sales, by day\n\n" + CLEAN.replace("\n", "\n,,,\n") + "Total,,1234.25,\n").encode(),
    "declared separator": ("sep=|\n" + CLEAN.replace(",", "|")).encode(),
    "american": CLEAN.replace("1234.5", '"$1,234.50"').replace("2024-01-31", "1/31/24").encode(),
    "named months": CLEAN.replace("2024-01-31", '"Jan 31, 2024"').replace("2024-02-01", "1-Feb-24").encode(),
    "utf-32": CLEAN.encode("utf-32"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "single quotes": "\n".join(
        ",".join(f"'{c}'" for c in line.split(",")) for line in CLEAN.split()
    ).encode(),
    "carets": CLEAN.replace(",", "^").encode(),
    "spaces": CLEAN.replace(",", "   ").encode(),
    "apostrophe": CLEAN.replace("-0.25", "'-0.25").encode(),
    "title with commas": ("Run 4,Saved Monday, March 4 2024\n" + CLEAN).encode(),
    "joined files": (
        CLEAN.replace("\n99", "\n\ufeffzip,name,amount,day\n# more\n99") + "Source: us\n"
    ).encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2 at its fastest": bz2.compress(CLEAN.encode(), 1),
}


def test_types_a_clean_file(load):
    assert load(CLEAN).values.tolist() == [
        ["01234", "Zoë", 1234.5, pd.Timestamp("2024-01-31")],
        ["99501", "NA", -0.25, pd.Timestamp("2024-02-01")],
    ]


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_gives_the_clean_table(load, form):
    pd.testing.assert_frame_equal(load(SAVED[form]), load(CLEAN))


def test_json_in_its_layouts(load):
    rows = [
        {"id": "007", "n": 2**60 + 1, "user": {"name": "a"}},
        {"id": "8", "n": None, "user": {"name": "b"}},
    ]
    for text in (
        f"```json\n{json.dumps(rows)}\n```",
        json.dumps({"items": rows}, indent=2),
        "\n".join(map(json.dumps, rows)),
    ):
        assert load(text).iloc[0].to_dict() == {"id": "007", "n": 2**60 + 1, "user.name": "a"}


def test_says_when_dates_are_ambiguous(load, capsys):
    text = "day,n\n01/02/2024,1\n03/02/2024,2\n"
    assert load(text)["day"][0] == "01/02/2024"
    assert "date_order" in capsys.readouterr().out
    assert load(text, date_order="dmy")["day"][0] == pd.Timestamp("2024-02-01")


def test_offers_ways_round_a_file_too_large(load, monkeypatch):
    monkeypatch.setenv("REPLDECK_DATA_MEMORY_MB", "1")
    text = "a,b,c\n" + "".join(f"{n},0{n},some text\n" for n in range(30_000))
    with pytest.raises(DeckError, match="columns=.*sample=.*lazy="):
        load(text)
    assert load(text, columns=["a"]).shape == (30_000, 1)
    assert load(text, sample=50)["a"].max() > 3000
    pytest.importorskip("polars")
    assert load(text, lazy=True).collect()["b"][7] == "07"


def test_parquet(load, tmp_path):
    pytest.importorskip("pyarrow")
    load(CLEAN).to_parquet(tmp_path / "t.parquet")
    assert load_table(tmp_path / "t.parquet", columns=["zip"])["zip"].tolist() == ["01234", "99501"]
    assert len(load_table(tmp_path / "t.parquet", sample=1)) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (bytes(range(256)), "binary"),
        ('a,b\n1,"x\n2,y\n', "never closed"),
        ('[{"a": 1', "line 1"),
    ],
)
def test_names_the_cause(load, content, cause):
    with pytest.raises(DeckError, match=cause):
        load(content)


def test_says_what_it_had_to_assume(load, capsys):
    load('at,s\n2024-01-01T10:00Z,"a, b"\n2024-01-01T11:00,"Hi" she said\n')
    reply = capsys.readouterr().out
    assert "taken as UTC: at" in reply and 'quotes were dropped. Check: 2024-01-01T11:00,"Hi"' in reply


def test_units_under_the_header_are_set_aside(load, capsys):
    assert load("site,flow,heat\n,m3/h,[°C]\nA,1.5,20\nB,2,21\n").values.tolist() == [
        ["A", 1.5, 20],
        ["B", 2, 21],
    ]
    assert "units under the header: flow (m3/h), heat (°C)" in capsys.readouterr().out
    scan = load("Pumps\nsite,flow\n,m3/h\nA,1.5\nB,2\n", lazy=True)
    assert scan.collect().to_dicts() == [{"site": "A", "flow": 1.5}, {"site": "B", "flow": 2}]


@pytest.mark.parametrize("first", ["Ann,absent", ",n/a", ",$12", ",(12)", "(none),3"])
def test_an_odd_first_record_is_no_row_of_units(load, first):
    assert len(load(f"name,score\n{first}\nBo,1\nCy,2\n")) == 3


def test_day_counts_stay_numbers_and_the_reply_says_how_to_convert_them(load, capsys):
    assert load("order_date,salary\n45322,45000\n45323,46000\n").order_date.tolist() == [45322, 45323]
    assert "may be Excel's dates: order_date. If so" in capsys.readouterr().out


def test_json_with_trailing_commas_and_quoted_numbers(load, capsys):
    assert load('[{"a": "x\\",]", "n": "1.5",},\n]').values.tolist() == [['x",]', "1.5"]]
    assert "Numbers in quotes, so kept as text: n." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"n","s"\n"1","the \\"big\\" one"\n"2","a\\b"\n', {"n": [1, 2], "s": ['the "big" one', "a\\b"]}),
        ('n,s\n1,"C:\\"\n2,"D:\\new\\"\n', {"n": [1, 2], "s": ["C:\\", "D:\\new\\"]}),
        ("n,s\n1,a\\,b\n2,c\n", {"n": [1, 2], "s": ["a,b", "c"]}),
        ("Run 4,Saved Monday, March 4 2024\nwave,level\n1,2\n3,4\n", {"wave": [1, 3], "level": [2, 4]}),
        ("Run 4,Saved Monday\nwave,level\n1,2\n3,4\n", {"wave": [1, 3], "level": [2, 4]}),
        ("id;id;amount\n1;2;1.200,50\n", {"id": [1], "id.1": [2], "amount": [1200.5]}),
        (
            'a,b\n1, "x, y"\n2,5" pipe\n3,"two\nlines"\n',
            {"a": [1, 2, 3], "b": ["x, y", '5" pipe', "two\nlines"]},
        ),
        ("version,ok\n1.10,TRUE\n1.2,false\n", {"version": ["1.10", "1.2"], "ok": [True, False]}),
        ("full name\nAnn Lee\nBo Ek\n", {"full name": ["Ann Lee", "Bo Ek"]}),
        ('n\ts\n1\t"Hi" she said\n2\t"x\n3\ty"z\n', {"n": [1, 2, 3], "s": ['"Hi" she said', '"x', 'y"z']}),
        ("| a | b |\n|---|:---|\n| 1 | x |\n| 2 | y |\n", {"a": [1, 2], "b": ["x", "y"]}),
        (" a | b\n---+---\n 1 | x\n 2 | y\n(2 rows)\n", {"a": [1, 2], "b": ["x", "y"]}),
        ('"a" "b"\n"x" 1 2\n"y" 3 4\n', {"column_1": ["x", "y"], "a": [1, 3], "b": [2, 4]}),
        ("a,b\n", {"a": [], "b": []}),
        (
            f"n,k\n{2**63 - 1},1\n-{2**53 + 1},\n,2\n",
            {"n": [2**63 - 1, -(2**53) - 1, None], "k": [1, None, 2]},
        ),
        (
            f"a,b,order_id\n{2**63},{2**60},{2**60}\n1,1.5,1\n",
            {"a": [f"{2**63}", "1"], "b": [f"{2**60}", "1.5"], "order_id": [f"{2**60}", "1"]},
        ),
        ('[["a", "b"], [1, "x"]]', {"a": [1], "b": ["x"]}),
        ('{"x": {"a": 1}, "y": {"a": 2}}', {"key": ["x", "y"], "a": [1, 2]}),
        ('[{"a": "x\\ud83d"}, {"a": "y"}]', {"a": ["x\ud83d", "y"]}),
        ('{"a": {"0": 1, "1": 2}}', {"a": [1, 2]}),
        ('{"a": 1, "b": {"c": 2}}', {"a": [1], "b.c": [2]}),
        ('{"a": 1}\n{"a": 2}\n{"a"', {"a": [1, 2]}),
    ],
)
def test_reads_what_was_meant(load, content, expected):
    assert load(content).to_dict("list") == expected


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize("names", [[], ["x", "y"]])
def test_savetxt_keeps_its_first_row(load, tmp_path, separator, names):
    values = np.random.default_rng(0).normal(size=(4, 2))
    np.savetxt(tmp_path / "saved", values, delimiter=separator, header=separator.join(names))
    table = load((tmp_path / "saved").read_bytes())
    assert (table.values.tolist(), list(table)) == (values.tolist(), names or ["column_1", "column_2"])


@pytest.mark.parametrize(
    ("spelled", "meant"),
    [
        ("Monday, Sept. 2nd, 2024 at 1:05 pm", "2024-09-02 13:05"),
        ("2024-03-01T10:00:00.123456789+02:00", "2024-03-01 08:00:00.123456789Z"),
        ("2024-03-01 10:00:00+02", "2024-03-01 08:00Z"),
        ("13/02/24 10:00 EST", "2024-02-13 15:00Z"),
        ("1.2.2024 7:05:09", "2024-02-01 07:05:09"),
        ("02MAR2024:10:00:00", "2024-03-02 10:00"),
    ],
)
def test_spellings_of_a_time(load, spelled, meant):
    assert load(f"n\tat\n1\t{spelled}\n2\tNA\n")["at"].tolist() == [pd.Timestamp(meant), pd.NaT]


@pytest.mark.parametrize(
    "text", ["José", "£5 each", "Müller Straße", "“quoted” – €", "Ærø", "n° 5 à côté", "ÉCOLE"]
)
def test_western_text_is_not_taken_for_another_script(load, capsys, text):
    assert load(f"n,s\n1,{text}\n".encode("cp1252")).s[0] == text
    assert "Windows-1252 (a guess" in capsys.readouterr().out


ODD_ROWS = [
    "007,1.5,2024-01-02,01/02/2024,x",
    "oops,n/a,2024-02-30,13/02/2024,x",
    "1.5,00.5,,01/13/2024,  padded",
    "12345678901234567890,1e3,2024-01-02 10:00,01/02/2024,Zoë",
    ',"1,234.5",2024-01-02,01/02/2024,"a\nb"',
    "1,1.5,2024-01-02,01/02/2024,x,extra",
    '1,1.5,2024-01-02,01/02/2024,"a \\"b\\", c"',
    "1,1.5",
    "9007199254740993,9007199254740993,2024-01-02,01/02/2024,x",
]


@pytest.mark.parametrize("odd", ODD_ROWS)
@pytest.mark.parametrize("has_arrow", [True, False])
def test_the_last_row_counts_as_much_as_the_fifth(load, monkeypatch, odd, has_arrow):
    def saved(place):
        rows = [f'{n},{n}.25,2024-01-02,01/02/2024,"two\nlines"' for n in range(250)]
        return "\n".join(["n,x,day,local,s", *rows[:place], odd, *rows[place:], ""]).encode("cp1252")

    early = load(saved(4))
    monkeypatch.setattr(files, "SAMPLE_BYTES", 4096)
    monkeypatch.setattr(files, "BLOCK_BYTES", 4096)
    for module in (text_columns, text_source):
        monkeypatch.setattr(module, "has_arrow", lambda: has_arrow)
    late = load(saved(250))
    pd.testing.assert_frame_equal(late, early.iloc[[*range(4), *range(5, 251), 4]].reset_index(drop=True))
    if has_arrow:
        assert load(saved(250), sample=3).dtypes.equals(late.dtypes)
        assert load(saved(250), columns=["local", "n"]).equals(late[["local", "n"]])
        lazy = load(saved(250), lazy=True).collect().to_pandas()
        assert lazy.astype(late.dtypes).equals(late)
        assert [each.kind for each in lazy.dtypes[1:]] == [each.kind for each in late.dtypes[1:]]


def test_json_lines_keep_long_integers_across_blocks(load, monkeypatch):
    monkeypatch.setattr(files, "SAMPLE_BYTES", 64)
    monkeypatch.setattr(files, "BLOCK_BYTES", 64)
    rows = [{"n": 2**60 + n} for n in range(9)] + [{"day": "2024-01-02"}] * 9
    table = load("\n".join(map(json.dumps, rows)))
    assert (table.n[1], table.day[17], len(table)) == (2**60 + 1, pd.Timestamp("2024-01-02"), 18)


def test_a_lazy_scan_of_a_regular_file_has_the_same_values(load):
    assert load(CLEAN + "\n", lazy=True).collect().to_pandas().equals(load(CLEAN))


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_a_database_file_gives_its_one_table_or_lists_them(load, tmp_path, capsys, connect):
    def with_table(name):
        with closing(connect(str(tmp_path / "db"))) as connection:
            connection.execute(f"CREATE TABLE {name} AS SELECT {2**60 + 1} AS n UNION ALL SELECT NULL")
            connection.commit()
        return (tmp_path / "db").read_bytes()

    assert load(with_table("one")).n.tolist() == [2**60 + 1, pd.NA]
    assert load(with_table("two")) is None
    assert "one (2 rows), two (2 rows)" in capsys.readouterr().out
    assert len(load_table(tmp_path / "db", table="two")) == 2


@pytest.mark.parametrize("space", [" ", "\t", "\xa0", "\u3000"])
@pytest.mark.parametrize("row", range(3))
def test_a_space_at_either_end_of_any_value_is_trimmed(space, row):
    values = ["a b", "c", "d"]
    for padded in (space + values[row], values[row] + space):
        texts = text_columns.as_texts([*values[:row], padded, *values[row + 1 :]])
        assert text_columns.trimmed(texts).tolist() == values


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("keys", [["region"], ["region", "shop"]])
@pytest.mark.parametrize("shape", ["agg", "single", "pivot"])
def test_a_header_of_several_levels_gives_joined_names(load, tmp_path, ending, keys, shape):
    sales = pd.DataFrame({"region": list("NNSS"), "shop": list("aabb"), "year": [2023, 2024] * 2})
    sales = sales.assign(units=[1, 2, 3, 5], price=[1.5, 2.25, 3.5, 4.75])
    table = {
        "agg": sales.groupby(keys).agg({"units": ["sum", "mean"], "price": ["max"]}),
        "single": sales.groupby(keys).agg({"units": ["sum"], "price": ["max"]}),
        "pivot": sales.pivot_table(["units", "price"], keys, "year"),
    }[shape]
    path = tmp_path / f"table.{ending}"
    (table.to_csv if ending == "csv" else table.to_excel)(path)
    expected = table.set_axis([f"{top} {low}" for top, low in table.columns], axis=1).reset_index()
    pd.testing.assert_frame_equal(load(path.read_bytes()), expected, check_dtype=False)


def test_a_sparse_second_record_is_no_header(load):
    assert load(",a,b\nx,1,2\ny,,\nz,3,4\n").shape == (3, 3)


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("escapes", [False, True])
def test_spaces_within_quotes_stay_as_in_the_csv_module(load, capsys, separator, escapes):
    texts = [" A ", "A", " ", "\xa0b", 'say "hi" ', "  if x:\n    y , z\n"]
    file = io.StringIO()
    dialect = {"doublequote": False, "escapechar": "\\"} if escapes else {}
    writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL, **dialect)
    writer.writerows([["n", "text"], *([f" {n}", text] for n, text in enumerate(texts))])
    for options in ({}, {"sample": 9}):
        table = load(file.getvalue(), separator=separator, **options)
        assert (table.n.tolist(), table.text.tolist()) == (list(range(6)), texts)
    assert "were kept, since they are in quotes: text." in capsys.readouterr().out


def test_other_spaces_are_dropped_with_a_word(load, capsys):
    assert load('n,s\n1, a \n2,"b"\n').s.tolist() == ["a", "b"]
    assert "were dropped: s." in capsys.readouterr().out
    assert load('n,s\n1, a \n2, " b, c " \n3,5" disk \n').s.tolist() == ["a", " b, c ", '5" disk']


@pytest.mark.parametrize(("separator", "usual", "stray"), [(",", ".", ","), (";", ",", ".")])
def test_one_stray_decimal_mark_makes_no_thousands(load, capsys, separator, usual, stray):
    text = f"n{separator}v\n" + f"1{separator}1{usual}105\n" * 9 + f'2{separator}"1{stray}5"\n'
    assert load(text).v[0] == f"1{usual}105"
    assert "Ambiguous, so kept as text: in v" in capsys.readouterr().out
    assert load(text, decimal=stray).v[0] == 1105
    assert load(f'{text}3{separator}"2{usual}000{stray}5"\n').v[0] == 1105
    assert load(f'{text}"3{stray}5"{separator}7\n').v[0] == 1105
