"""A compressed file is always read carefully, block after block, so it is the judge of the quick reading."""

import gzip
import random

import pandas as pd
import pytest

from repldeck_data.loading import regular_rows
from repldeck_data.loading.tables import load_table
from repldeck_kernel.errors import DeckError

COLUMNS = {
    "n": lambda draw: str(draw.randint(-50, 5000)),
    "id": lambda draw: str(draw.randint(0, 99)),
    "gappy": lambda draw: draw.choice(["", "NA", "0", "12", "-3"]),
    "x": lambda draw: f"{draw.uniform(-2, 900):.2f}",
    "version": lambda draw: f"{draw.randint(1, 9)}.{draw.randint(1, 9)}",
    "day": lambda draw: f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
    "local": lambda draw: f"{draw.randint(1, 12):02}/{draw.randint(1, 12):02}/2024",
    "at": lambda draw: f"2024-01-02 10:{draw.randint(0, 59):02}:00+01:00",
    "flag": lambda draw: draw.choice(["true", "False"]),
    "city": lambda draw: draw.choice(["Köln", "Oslo", "", "NA"]),
    "quoted": lambda draw: draw.choice(['"a, b; c"', '"say ""hi"""', '""', "plain"]),
}
ODD_CELLS = [
    *["007", "-007", "00.5", "-0", "0x1F", "1e3", "+5", "1_000", ".5", "5.", "-", ".", "--", "1-2", "5-"],
    *["1/2", "nan", "inf", "NA", "1.10", "1.5", "word", "1.234", "$5", "12%"],
    *["", " 5", "5 ", "1 000", '"1,5"', '"1,234"', '"007"', "1234567890123456", "1234567890123456.5"],
    *["9223372036854775808", "-9223372036854775808", "\ufeff5", "5\0", "5\x1a", "５", "TRUE", "yes"],
    *["2024-02-30", "9999-12-31", "2024-01-02T03:04:05", "2024-1-2", "13/01/2024", "01/13/2024"],
    *[
        '"two\nlines"',
        '5" disk',
        '"Hi" she said',
        ' "padded"',
        '"a \\"b\\" c"',
        "C:\\dir",
        '"open',
        '" a "',
        "# 5",
    ],
]


def table_text(draw):
    names = draw.sample(sorted(COLUMNS), draw.randint(2, 5))
    separator, mark = draw.choice([(",", "."), ("\t", "."), (";", ",")])
    rows = [[COLUMNS[name](draw).replace(".", mark) for name in names] for _ in range(1500)]
    for _ in range(draw.randint(0, 2)):
        draw.choice(rows[500:])[draw.randrange(len(names))] = draw.choice(ODD_CELLS)
    blank = [""] * len(names)
    if draw.random() < 0.3:
        odd_rows = [names, blank, ["# note", *blank[1:]], [], ["1"], [*rows[0], "more"]]
        rows.insert(draw.randint(500, 1500), draw.choice(odd_rows))
    if draw.random() < 0.2:
        rows += [["Total", *["9"] * (len(names) - 1)], *[blank] * draw.choice([0, 600])]
    title = [["Sales"], []] * (draw.random() < 0.2)
    return draw.choice(["\n", "\r\n"]).join(separator.join(row) for row in [*title, names, *rows, []])


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for limit, size in {"BLOCK_BYTES": 6000, "END_BYTES": 600, "END_LINES": 30}.items():
        monkeypatch.setattr(regular_rows, limit, size)


def loaded(path, data):
    path.write_bytes(data)
    try:
        outcome = load_table(str(path))
    except DeckError:
        return pd.DataFrame(), ["refused"]
    return outcome.value, outcome.facts["notes"]


@pytest.mark.parametrize("seed", range(40))
def test_the_quick_reading_gives_what_the_careful_one_does(tmp_path, seed):
    draw = random.Random(seed)
    data = table_text(draw).encode(draw.choice(["utf-8", "utf-8-sig", "cp1252"]), "replace")
    quick, quick_notes = loaded(tmp_path / "plain", data)
    careful, careful_notes = loaded(tmp_path / "packed", gzip.compress(data))
    pd.testing.assert_frame_equal(quick, careful, check_exact=True)
    assert quick_notes == careful_notes


def test_a_regular_file_is_converted_in_blocks_and_equals_what_pandas_reads(load, tmp_path, monkeypatch):
    kinds, read_block = set(), regular_rows.RegularRows._block

    def watched(*arguments):
        block = read_block(*arguments)
        kinds.add("".join(each.kind for each in block.frame.dtypes))
        return block

    monkeypatch.setattr(regular_rows.RegularRows, "_block", watched)
    draw, names = random.Random(0), ["n", "x", "day", "flag"]
    rows = [names, *([COLUMNS[name](draw) for name in names] for _ in range(3000))]
    table = load("\n".join(map(",".join, rows)))
    expected = pd.read_csv(tmp_path / "data", parse_dates=["day"])
    assert table.equals(expected.astype({"day": "datetime64[ns]"}))
    assert "ifMb" in kinds


def test_bytes_of_another_encoding_in_a_late_block_are_refused(load):
    rows = "".join(f"{n},Köln\n" for n in range(40_000)).encode()
    with pytest.raises(DeckError, match="not UTF-8 throughout"):
        load(b"n,city\n" + rows + b"1,K\xf6ln\n" + rows[:20_000])
