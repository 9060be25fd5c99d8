import sys
from datetime import datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from repldeck_data.loading.portable import rows_frame
from repldeck_data.loading.tables import load_table
from repldeck_data.sql import files
from repldeck_data.sql.completion import complete
from repldeck_data.sql.databases import _with_binds
from repldeck_data.sql.queries import query_sql
from repldeck_kernel.errors import DeckError


@pytest.fixture(autouse=True)
def session(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    duckdb.set_default_connection(duckdb.connect())
    tables = {
        "sales": pd.DataFrame({"shop": ["a", "b"], "n": [2**60, 1]}).set_index("shop"),
        "shops": pl.DataFrame({"shop": ["a", "b"], "home town": ["X", "Y"]}).lazy(),
        "data": pa.table({"shop": ["a", "b"], "k": [1, None]}),
    }
    for name, table in tables.items():
        monkeypatch.setattr(sys.modules["__main__"], name, table, raising=False)
    return tables


def query(sql, **options):
    """Also checks that the query's standalone source gives the same table."""
    outcome, variables = query_sql(sql, **options), dict(vars(sys.modules["__main__"]))
    exec(outcome.source("again"), variables)
    pd.testing.assert_frame_equal(variables["again"], outcome.value, check_exact=True)
    return outcome.value


def test_sees_each_kind_of_table_and_leaves_no_view():
    sql = 'SELECT sum(n) AS n, max("home town") AS town, count(k) AS k FROM Sales '
    sql += "JOIN shops USING (shop) JOIN data USING (shop)"
    assert query(sql).values.tolist() == [[2**60 + 1, "Y", 1]]
    assert duckdb.sql("SHOW ALL TABLES").fetchall() == []


def test_values_are_exact_and_go_in_as_parameters():
    sql = "SELECT $text AS text, 12345678901234567.89 AS long, 1.1 AS short, k FROM data ORDER BY k"
    table = query(sql, parameters={"text": "'; SELECT 1; --"})
    assert table.iloc[1].tolist() == ["'; SELECT 1; --", Decimal("12345678901234567.89"), 1.1, pd.NA]


def test_statements_run_in_turn_and_a_view_follows_its_variable():
    query_sql("CREATE VIEW v AS FROM sales; CREATE TABLE t (n INT); INSERT INTO t VALUES (?)", parameters=[4])
    assert query("SELECT count(*) + max(t.n) FROM v, t").iat[0, 0] == 6
    assert query_sql("FROM sales WHERE n = 1", lazy=True).value.fetchall() == [("b", 1)]


@pytest.mark.parametrize(
    "content",
    [
        "zip,n,x,ok,day\n01234,1,1.5,true,2024-01-31\n\n99501,,2,false,2024-02-01\n",
        "Title\n\nzip;n;x\n01234;NA;1.200,50\n2;3;4\nTotal;3;\n",
        'zip\ts\n01\t"Hi" she said\n02\tx\n',
        "zip,n\nr1,01,2\nr2,02,3\n",
        '{"zip": "01", "a": {"b": 1}, "day": "2024-01-31"}\n{"zip": "2", "day": null}\n',
    ],
)
def test_a_file_has_the_types_of_load_table(load, content):
    table = load(content)
    pd.testing.assert_frame_equal(query("SELECT data.* FROM 'data'"), table)
    pd.testing.assert_frame_equal(query("FROM read_csv('data') AS t"), table)


def test_a_result_that_fails_midway_blocks_nothing(monkeypatch):
    assert "10000-01-01" in query_sql("SELECT DATE '10000-01-01'", keeps_rows=False).lines[-1]
    monkeypatch.setenv("REPLDECK_DATA_MEMORY_MB", "1")
    with pytest.raises(DeckError, match="lazy=true") as kept_alive:
        query_sql("FROM range(10000000)")
    assert query("SELECT 1").iat[0, 0] == 1 and kept_alive


def test_the_files_of_a_pattern_are_typed_together(tmp_path):
    (tmp_path / "1.csv").write_text("a,b\n1,2\n")
    (tmp_path / "2.csv").write_text("b,a\n3,04\n")
    assert query("SELECT * FROM (SELECT 1 AS one), '*.csv'").values.tolist() == [[1, "1", 2], [1, "04", 3]]
    assert query("SELECT trim('x' FROM 'a.csv') AS a, 'a' IS DISTINCT FROM 'b.csv' AS b").values.tolist() == [
        ["a.csv", True]
    ]


@pytest.mark.parametrize(
    "odd",
    ["1,1.5,x", "007,1.5,x", "1.5,1.5,x", "1,01.5,x", "1,oops,x", "1,NA, x ", ",,", "n,x,s", "1,1.5,x,y"],
)
def test_an_odd_row_deep_in_a_large_file_is_noticed(load, monkeypatch, odd):
    monkeypatch.setattr(files, "SURVEYED_BYTES", 0)
    monkeypatch.setattr(files, "END_BYTES", 100)
    rows = ["2,2.25,s"] * 300
    table = load("\n".join(["n,x,s", *rows, odd, *rows, ""]))
    assert files.file_table("data", may_presume=True).is_presumed
    pd.testing.assert_frame_equal(query("FROM 'data'"), table)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("FROM sale", "The tables are: sales"),
        ("FROM 'no.csv'", "No file matches"),
        ("SELEC", "syntax"),
        ("--", "no SQL"),
    ],
)
def test_names_the_cause(sql, cause):
    with pytest.raises(DeckError, match=cause):
        query_sql(sql)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("SELECT * FROM s", "", ["stock", "sales", "shops"]),
        ("SELECT s.", " FROM shops s", ["shop", '"home town"']),
        ("SELECT qu", " FROM stock", ["quantity", "QUALIFY"]),
    ],
)
def test_completes_tables_and_columns(session, before, after, expected):
    query_sql("CREATE TABLE stock (quantity INT)")
    assert [each["text"] for each in complete(session, before, after)["matches"]] == expected


def share(monkeypatch, **tables):
    for name, table in tables.items():
        monkeypatch.setattr(sys.modules["__main__"], name, table, raising=False)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC", "-07:00"])
def test_days_and_hours_are_those_of_the_tables_zone(monkeypatch, zone):
    times = pd.Series(pd.to_datetime(["2024-03-31 00:30", "2024-04-01 23:30"])).dt.tz_localize(zone)
    frame = pd.DataFrame({"t": times})
    frame.to_parquet("t.parquet")
    share(monkeypatch, visits=frame, arrows=pa.table(frame))
    before = duckdb.sql("SELECT current_setting('TimeZone')").fetchall()
    for table in ("visits", "arrows", "'t.parquet'"):
        found = query(f"SELECT day(t) AS d, hour(t) AS h, t FROM {table}")
        assert (list(found.d), list(found.h), list(found.t.dt.hour)) == ([31, 1], [0, 23], [0, 23])
    assert duckdb.sql("SELECT current_setting('TimeZone')").fetchall() == before
    chosen = query_sql("SET TimeZone = 'UTC'; SELECT hour(t) AS h FROM visits").value
    assert list(chosen.h) == list(times.dt.tz_convert("UTC").dt.hour)


def test_durations_stay_durations(monkeypatch):
    frame = pd.DataFrame({"took": pd.to_timedelta(["50h", None, "-90s"])})
    frame.to_parquet("took.parquet")
    share(monkeypatch, jobs=frame)
    for table in ("jobs", "'took.parquet'"):
        assert query(f"FROM {table}").took.astype(frame.took.dtype).equals(frame.took)
    assert query_sql("FROM jobs").lines[1:] == ["2 days, 2:00:00", "NULL", "-0:01:30"]


def test_reads_periods_bins_and_names_of_two_levels(monkeypatch):
    frame = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M"), "v": [1, 7]})
    frame["bin"] = pd.cut(frame.v, [0, 5, 10])
    share(monkeypatch, binned=frame, monthly=frame.groupby("month").agg({"v": ["sum", "max"]}))
    found = query("SELECT month::TEXT, bin::TEXT, v_sum FROM binned JOIN monthly USING (month) ORDER BY v")
    assert found.values.tolist() == [["2024-01", "(0, 5]", 1], ["2024-02", "(5, 10]", 7]]
    assert isinstance(frame.month.dtype, pd.PeriodDtype)
    assert "by the alphabet" in query_sql("FROM binned WHERE bin > '(0, 5]'").lines[0]


@pytest.mark.parametrize(
    "odd", ["2024-01-01 10:00-05,w", "2024-01-01 24:00:00,w", "2024-01-02,w\xa0", "2024-01-02,\tw"]
)
def test_a_large_file_agrees_with_load_table_on_zones_and_padding(monkeypatch, tmp_path, odd):
    monkeypatch.setattr(files, "SURVEYED_BYTES", 100)
    monkeypatch.setattr(files, "END_BYTES", 200)
    rows = "2024-01-02,w\n" * 100
    (tmp_path / "t.csv").write_text(f"at,word\n{rows}{odd}\n{rows}", "utf-8")
    assert list(query_sql("FROM 't.csv'").value.iloc[100]) == list(load_table("t.csv").value.iloc[100])


def test_a_databases_times_and_bytes_get_their_types():
    times = [datetime.fromisoformat(each) for each in ("2024-01-01 10:00+01:00", "2024-07-01 10:00+02:00")]
    frame = rows_frame([(times[0], memoryview(b"a")), (times[1], None)], ["at", "blob"])
    assert (list(frame["at"].dt.hour), frame.blob[0], type(frame.blob[0])) == ([9, 8], b"a", bytes)


def test_a_slice_is_no_parameter():
    text, binds = _with_binds("SELECT tags[1:n] FROM t WHERE a = $n AND b = :n", {"n": 1})
    assert ("tags[1\\:n]" in text, text.count(":p_n"), binds) == (True, 2, {"p_n": 1})


def test_a_decimal_that_is_no_number_rounds_no_other(monkeypatch):
    share(monkeypatch, bills=pd.DataFrame({"due": [Decimal("12345678.91"), Decimal("NaN")]}))
    assert query("SELECT sum(due) AS due FROM bills").due[0] == 12345678.91


def test_says_that_zoned_times_lose_nanoseconds(monkeypatch):
    share(monkeypatch, ticks=pd.DataFrame({"t": pd.to_datetime([1, 2], utc=True)}))
    assert "SQL cuts t to microseconds" in "".join(query_sql("FROM ticks").lines)


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS"])
def test_infinity_is_no_date(kind):
    sql = f"SELECT unnest(['infinity', '-infinity', '2020-06-15', NULL])::{kind} AS until"
    until = query(sql).until
    assert (list(until[:2]), until[2][:8], until.count()) == (["infinity", "-infinity"], "2020-06-", 3)
    assert "\n".join(query_sql(sql).lines).count("infinity") == 2
