"""The cells of a CSV or TSV file, as text."""

import codecs
import csv
import glob
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import pyarrow as pa

from bayesbook.tables.columns import TEXT
from bayesbook.tables.headers import SEARCHED_ROWS, Header, find_header
from bayesbook.tables.limits import MAX_ROWS, require_few_enough_cells

DELIMITERS = ",;\t|"
SPARE_COLUMNS = 20  # For rows that end in more delimiters than the header does.
OFFLINE: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def read_delimited(content: bytes, wanted: Sequence[str]) -> tuple[Header, pd.DataFrame, str]:
    """The header, the cells under it with their row numbers, and the delimiter."""
    content = content.removeprefix(codecs.BOM_UTF8)
    if b"\r" in content:  # Looking for one byte is far quicker than looking for two.
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    _require_utf8(content)
    lines = [line.decode() for line in islice(io.BytesIO(content), 2 * SEARCHED_ROWS)]
    delimiter, header = _find_layout(lines, wanted)
    header.require(wanted)
    widest = max(line.count(delimiter) + 1 for line in lines[header.row - 1 :])
    width = min(max(widest, len(header.cells)), len(header.cells) + SPARE_COLUMNS) + 1
    require_few_enough_cells(content.count(b"\n"), len(header.cells))

    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    list(islice(reader, header.row))
    content = content[len("".join(lines[: reader.line_num]).encode()) :].rstrip(b"\n\x1a")
    # DuckDB skips empty lines, which would put our row numbers out. It keeps a lone space.
    if re.search(b"\n\n", content):
        content = content.replace(b"\n\n", b"\n \n").replace(b"\n\n", b"\n \n")
    if content.startswith(b"\n"):
        content = b" " + content
    table = _parse(content, delimiter, header.row, width)
    cells = table.to_pandas(types_mapper={pa.string(): TEXT}.get)
    cells.columns = range(table.num_columns)
    cells.index += header.row + 1
    _require_no_extra_cells(cells, header, delimiter)
    return header, cells.iloc[:, : len(header.cells)], delimiter


def _require_utf8(content: bytes) -> None:
    bad_byte = content.find(b"\0", 0, 1000)  # UTF-16 is full of these.
    try:
        content.decode()
    except UnicodeDecodeError as error:
        bad_byte = error.start
    if bad_byte >= 0:
        line = content.count(b"\n", 0, bad_byte) + 1
        raise ValueError(f'Row {line} is not UTF-8 text: save the file as "CSV UTF-8" or as xlsx.')


def _find_layout(lines: list[str], wanted: Sequence[str]) -> tuple[str, Header]:
    """The delimiter under which a row names the columns, and the most rows have its width."""
    layouts = []
    for delimiter in DELIMITERS:
        rows: list[list[str]] = []
        with suppress(csv.Error):  # A quote left open. DuckDB will say where.
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            rows.extend(islice(reader, SEARCHED_ROWS))
        header = find_header(rows, wanted)
        alike = sum(len(row) == len(header.cells) for row in rows)
        split = len(header.cells) > 1 and (header.found > 0 or 2 * alike > len(rows))
        layouts.append(((header.found, split, alike), delimiter, header))
    return max(layouts, key=lambda layout: layout[0])[1:]


def _parse(content: bytes, delimiter: str, header_row: int, width: int) -> pa.Table:
    """Let DuckDB cut the rows into cells. An empty cell is "", and an absent one is null."""
    with TemporaryDirectory() as folder, duckdb.connect(config=OFFLINE) as connection:
        # DuckDB reads a name as a pattern or an address, so it never sees the user's.
        copy = Path(folder, "table.csv")
        with copy.open("wb") as file:
            # A quote left open to the end would swallow the rest in silence; this one upsets it.
            file.writelines([content, b'\n"end"\n' if content else b'"end"\n'])
        # In Jupyter without ipywidgets the bar is off already, and DuckDB refuses the setting.
        with suppress(duckdb.InvalidInputException):
            connection.execute("SET enable_progress_bar = false")
        try:
            return connection.read_csv(
                glob.escape(str(copy)),
                columns={f"c{at}": "VARCHAR" for at in range(width)},
                sep=delimiter, quotechar='"', escapechar='"', na_values="\n",
                header=False, auto_detect=False, null_padding=True, parallel=False,
            ).limit(MAX_ROWS + 2).to_arrow_table()[:-1]  # fmt: skip
        except (duckdb.Error, OSError, RuntimeError) as error:
            if str(error) == "Query interrupted":  # DuckDB's way of passing on Ctrl-C.
                raise KeyboardInterrupt from None
            if not (line := re.search(r"Error on Line: (\d+)", str(error))):
                raise ValueError(f"The file is not a table: {str(error).splitlines()[0]}") from None
            row = header_row + int(line[1])
            if "Expected Number of Columns" in str(error):
                raise _too_many_cells(row, delimiter) from None
            raise ValueError(
                f'Row {row} has a quotation mark (") that is not closed at the end of its cell, '
                "or is too long to be a row: correct it."
            ) from None


def _require_no_extra_cells(cells: pd.DataFrame, header: Header, delimiter: str) -> None:
    """A delimiter inside a value pushes the rest of its row into the wrong columns."""
    too_long = cells[cells[len(header.cells)].notna()]
    last_named = max(at for at, cell in enumerate(header.cells) if cell.strip())
    for _, column in too_long.iloc[:, last_named + 1 :].items():
        if (filled := column.str.strip().str.len() > 0).any():
            raise _too_many_cells(filled.idxmax(), delimiter)


def _too_many_cells(row: int, delimiter: str) -> ValueError:
    return ValueError(
        f"Row {row} has more cells than the header: name every column, and put quotation marks "
        f"around any value that holds {delimiter!r}."
    )
