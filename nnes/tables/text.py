"""A text file as blocks of whole lines, in UTF-8 with plain line ends, whatever it was saved as."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

from nnes.errors import TableError
from nnes.tables import limits

BLOCK_BYTES = 4 << 20


class Text:
    def __init__(self, stream: IO[bytes], origin: str, encoding: str | None) -> None:
        self.origin = origin
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
        self._notes: list[str] = []

    def notes(self) -> list[str]:
        """The guesses made since this was last asked."""
        notes, self._notes = self._notes, []
        return notes

    def blocks(self) -> Iterator[bytes]:
        """Each block ends with a line end."""
        rest = b""
        for count, chunk in enumerate(self._chunks()):
            chunk = chunk if count else chunk.removeprefix(codecs.BOM_UTF8)
            # A CR at the very end may be half of a CRLF, so it waits for the next chunk.
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
            block, rest = (rest + memoryview(chunk)[:end], chunk[end:]) if end else (b"", rest + chunk)
            limits.check(self.origin, len(rest), limits.MOST_LINE_BYTES, "bytes on one line", "Is it a table?")
            if block:
                yield _plain_ends(block)
        if rest := rest.rstrip(b"\r\x1a"):  # DOS ends a file with Ctrl-Z
            yield _plain_ends(rest + b"\n")

    def _chunks(self) -> Iterator[bytes]:
        while chunk := self._stream.read(BLOCK_BYTES):
            if self._decoder is None and (not chunk.isascii() or b"\0" in chunk[:2]):
                self._decoder = self._detect(chunk)
            yield self._recoded(chunk)
        yield self._recoded(b"")

    def _detect(self, chunk: bytes) -> codecs.IncrementalDecoder:
        import chardet

        # chardet reads only so far, and ASCII tells it nothing.
        telling = re.search(rb"[^\x01-\x7f]", chunk)
        sample = chunk[max(telling.start() - 1000, 0) if telling else 0 :]
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]
        if encoding is None:
            raise TableError(f"{self.origin} is not a table. Save it as CSV, a workbook, ARFF, Parquet or JSON Lines.")
        if not encoding.lower().startswith("utf"):
            self._notes.append(f"Read {self.origin} as {encoding}. If its letters look wrong, give `encoding=`.")
        return codecs.getincrementaldecoder(encoding)()

    def _recoded(self, chunk: bytes) -> bytes:
        try:
            return self._decoder.decode(chunk, final=not chunk).encode() if self._decoder else chunk
        except UnicodeError as error:
            raise TableError(
                f"{self.origin} is not all {getattr(error, 'encoding', 'Unicode')} text{_near(error)}. "
                "Give its encoding with `encoding=`, or save it again as UTF-8."
            ) from None


# What spreadsheets save. Rarer encodings would win on short files by chance.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1258", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)


def _plain_ends(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f", near {error.object[max(error.start - 15, 0) : error.start + 15].decode('ascii', 'replace')!r}"
