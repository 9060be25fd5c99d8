"""Finds files, and opens them whatever their compression and encoding."""

from __future__ import annotations

import bz2
import codecs
import glob
import gzip
import io
import lzma
import os
import re
import zlib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Callable, Iterator

from repldeck_kernel.errors import DeckError

from ..outcome import listed
from .encodings import encoding_label, guess_encoding

SAMPLE_BYTES = 1 << 18
BLOCK_BYTES = 1 << 22
OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.open,
}
#: What a log rotator puts after a file's name: .1, .2.gz, -20240131, .2024-01-31
ROTATION = r"(?:[.-]\d[\d_.-]*)?(?:\.(?:gz|bz2|xz))?"


def find_files(path: str, rotated: bool = False) -> list[Path]:
    """The file, a folder's files or a pattern's matches, oldest rotation first."""
    given = Path(os.path.expanduser(path))
    if not str(path).strip():
        raise DeckError("The path is empty. Give a file, a folder or a pattern such as logs/*.log.")
    if given.is_dir():
        found = [each for each in given.iterdir() if not each.name.startswith(".")]
    elif given.exists():
        siblings = given.parent.iterdir() if rotated else [given]
        found = [each for each in siblings if re.fullmatch(re.escape(given.name) + ROTATION, each.name)]
    else:
        found = [Path(each) for each in glob.glob(str(given), recursive=True)]
    files = sorted((each for each in found if each.is_file()), key=rotation_order)
    if files:
        return files
    if given.is_dir() and any(each.is_dir() for each in found):
        raise DeckError(
            f"{given} holds only folders. query_sql reads their files by a pattern: {given / '**' / '*'}"
        )
    if given.exists():
        raise DeckError(f"{given} is neither a regular file nor a folder with files in it.")
    names = [each.name for each in given.parent.iterdir()] if given.parent.is_dir() else []
    # The likeliest first, since a folder such as Downloads holds more than can be listed.
    nearby = get_close_matches(given.name, [name for name in names if name[0] != "."], n=15, cutoff=0)
    hint = f" The nearest names in that folder: {listed(nearby)}." if nearby else " Check the path."
    raise DeckError(f"No file matches {given.absolute()}.{hint}")


def rotation_order(path: Path) -> tuple[str, int, str]:
    suffix = re.search(ROTATION + "$", path.name)
    assert suffix
    base = str(path.parent / path.name[: suffix.start()])
    generation = re.match(r"\.(\d{1,3})(?![\d-])", suffix[0])
    # Numbers count back in time, dates count forward, and the live file comes last.
    if generation:
        return base, -int(generation[1]), ""
    return base, 0 if suffix[0] else 1, suffix[0]


class DataFile:
    """A file as it was when first looked at: what is appended later is left for the next load."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []
        try:
            with path.open("rb") as raw:
                magic = raw.read(6)
        except OSError as error:
            raise DeckError(f"Cannot read {path}: {error.strerror}. Check who may read it.") from None
        self._opener = next((opener for start, opener in OPENERS.items() if magic.startswith(start)), None)
        self._stored_bytes = path.stat().st_size
        self.head = b""
        self.head = next(self._blocks(), b"")[:SAMPLE_BYTES]

    @property
    def compression(self) -> str | None:
        """The module that opens it."""
        return self._opener.__module__ if self._opener else None

    def size(self) -> float:
        """Bytes of content; for a compressed file, estimated from how its start expands."""
        if not self._opener:
            return self._stored_bytes
        with self.path.open("rb") as raw, self._opener(raw) as stream:
            try:
                return float(len(stream.read(4 * BLOCK_BYTES)) / raw.tell() * self._stored_bytes)
            except (EOFError, OSError, zlib.error, lzma.LZMAError):
                return 4 * BLOCK_BYTES

    def _blocks(self, start: int = 0) -> Iterator[bytes]:
        left = float("inf") if self._opener else (self._stored_bytes or BLOCK_BYTES) - start
        with (self._opener or open)(self.path, "rb") as stream:
            stream.seek(start)
            pending = b""
            try:
                while left > 0:
                    block = stream.read1(int(min(BLOCK_BYTES, left)))
                    if not block:
                        break
                    left -= len(block)
                    pending += block
                    if len(pending) >= SAMPLE_BYTES:
                        yield pending
                        pending = b""
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                if not self.head and not pending:
                    raise DeckError(f"{self.path} is damaged: {error}. Get a fresh copy.") from None
                self.notes = [f"{self.path.name} is cut short or damaged; what came before that was read."]
            yield pending

    def encoding(self, given: str | None = None, is_thorough: bool = True) -> str:
        """Unless `is_thorough`, it is judged by the start of the file alone."""
        if given:
            try:
                return codecs.lookup(given).name
            except LookupError:
                raise DeckError(f'There is no encoding "{given}". Try utf-8, cp1252 or shift_jis.') from None
        # Plain ASCII says nothing, and the first accent may be in the last row.
        blocks = self._blocks() if is_thorough else [self.head]
        telling = next((block for block in blocks if not block.isascii() or b"\0" in block), self.head)
        if len(telling) > SAMPLE_BYTES and b"\0" not in telling:
            first = re.search(rb"[\x80-\xff]", telling)
            telling = telling[telling.rfind(b"\n", 0, first.start() if first else 0) + 1 :]
        encoding = guess_encoding(telling[:SAMPLE_BYTES])
        # A log that was truncated under its writer starts with a stretch of zeros.
        start = self.head.decode(encoding, "replace").lstrip("\0")
        if start.startswith("%PDF") or len(re.findall(r"[\x00-\x06\x0e-\x19]", start)) > 1 + len(start) / 50:
            raise DeckError(
                f"{self.path} is a binary file, not text. Export it as text or CSV; "
                "load_table also reads Parquet, workbooks and database files."
            )
        return encoding

    def texts(self, encoding: str, errors: str = "strict", start: int = 0) -> Iterator[str]:
        """Blocks of whole lines, each line ending as a plain newline."""
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
        unfinished: list[str] = []
        try:
            for block in self._blocks(start):
                text = decoder.decode(block)
                # Looking is many times as quick as replacing nothing.
                whole, newline, rest = (text.replace("\0", "") if "\0" in text else text).rpartition("\n")
                if newline:
                    yield "".join([*unfinished, whole, newline])
                    unfinished = []
                unfinished.append(rest)
            last = "".join(unfinished) + decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            near = error.object[max(0, error.start - 30) : error.end + 30]
            raise DeckError(
                f"{self.path} is not {encoding_label(encoding)} throughout: see {near!r}. "
                'Name its encoding, as in encoding="cp1252", or save it again as UTF-8.'
            ) from None
        if last:
            yield last
