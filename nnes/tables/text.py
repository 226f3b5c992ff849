"""A text file as blocks of whole lines, in UTF-8 with plain line ends, whatever it was saved as."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from nnes.errors import TableError
from nnes.tables import limits

BLOCK_BYTES = 4 << 20
_DOS_END = "\x1a"  # Ctrl-Z

# What spreadsheets save. Rarer encodings would win on short files by chance.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1258", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)


class Text:
    def __init__(self, stream: IO[bytes], origin: str, encoding: str | None) -> None:
        self.origin = origin
        self.notes: list[str] = []
        self._stream = stream
        self._encoding = encoding

    def blocks(self) -> Iterator[bytes]:
        """Each block ends with a line end."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        rest = ""
        for count, text in enumerate(self._decoded()):
            text = rest + newlines.decode(text if count else text.removeprefix("\ufeff"))
            end = text.rfind("\n") + 1
            rest = text[end:]
            limits.check(self.origin, len(rest), limits.MOST_LINE_BYTES, "bytes on one line", "Is it a table?")
            if end:
                yield text[:end].encode(errors="replace")
        if rest := rest.rstrip(_DOS_END):
            yield (rest + "\n").encode(errors="replace")

    def _decoded(self) -> Iterator[str]:
        """The first chunk that is not ASCII settles the encoding, however late it comes."""
        settled = codecs.getincrementaldecoder(self._encoding)() if self._encoding else None
        try:
            while chunk := self._stream.read(BLOCK_BYTES) + self._stream.readline(BLOCK_BYTES):
                decoder = settled or codecs.getincrementaldecoder(encoding := detect_encoding(chunk, self.origin))()
                text = decoder.decode(chunk)
                if not settled and encoding.startswith("utf"):
                    settled = decoder
                elif not settled and not text.isascii():
                    settled = decoder
                    self.notes.append(f"Read {self.origin} as {encoding}. If its letters look wrong, give `encoding=`.")
                yield text
            yield settled.decode(b"", final=True) if settled else ""
        except UnicodeError as error:
            raise TableError(
                f"{self.origin} is not all {getattr(error, 'encoding', 'Unicode')} text{_near(error)}. "
                "Give its encoding with `encoding=`, or save it again as UTF-8."
            ) from None


def detect_encoding(chunk: bytes, origin: str) -> str:
    # chardet scores only the first 16 kB, whatever its arguments, so it gets just the lines that can tell it
    # something: those with a byte outside ASCII, or with the zero bytes of UTF-16.
    if _is_plain(chunk):
        return "ascii"
    import chardet

    content = b"".join(line for line in chunk.splitlines(keepends=True) if not _is_plain(line))
    guess = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS, compat_names=False)
    if guess["encoding"] is None:
        raise TableError(f"{origin} is not a table. Save it as CSV, a workbook, ARFF, Parquet or JSON Lines.")
    return guess["encoding"]


def _is_plain(content: bytes) -> bool:
    return content.isascii() and b"\0" not in content[:4]


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f", near {error.object[max(error.start - 15, 0) : error.start + 15].decode('ascii', 'replace')!r}"
