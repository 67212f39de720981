"""From a path or an upload to unpacked bytes, and from those to lines of text."""

import bz2
import io
import logging
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from bs4 import UnicodeDammit
from isal import igzip, isal_zlib

from gnr_core.errors import AmbiguityError, InputError
from gnr_core.reading import limits
from gnr_core.reading.options import ReadOptions, Source, Upload
from gnr_core.reading.record import Record

_COMPRESSED: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGED: tuple[Any, ...] = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
_NOT_DATA = re.compile(r"(^|/)(__MACOSX/|\.[^/]+$|(readme|licen[cs]e|manifest)[^/]*$)", re.I)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_MARKUP = re.compile(
    r"\s*(<(!doctype|\?xml|!--|html|head|meta|body|table|style|div)|MIME-Version:)", re.I
)
_MAX_LAYERS = 4
_CHUNK = 1 << 20
_SMALL = 1 << 26

# It would print a warning about undecodable characters for an empty file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def load(source: Source, record: Record, part_option: str) -> Upload:
    """Return the file inside any compression and archive, told by content and not by name."""
    file = source if isinstance(source, Upload) else _read_path(Path(source))
    limits.check_bytes(file.name, len(file.content))
    for _ in range(_MAX_LAYERS):
        try:
            inner = _unwrap(file, record, part_option)
        except InputError:
            raise
        except _DAMAGED as error:
            raise InputError(
                f"{file.name} cannot be unpacked: it is damaged, cut short or locked with a "
                "password. Download it again, or unpack it first."
            ) from error
        if inner is None:
            return file
        file = inner
    raise InputError(f"{file.name} is archives within archives. Unpack it first.")


def decode(file: Upload, record: Record) -> str:
    """The text of a table, a platform file or a gene list."""
    # A byte-order mark comes first, then the first encoding that fits. Statistical detectors take
    # a short list of names for another script.
    found = UnicodeDammit(file.content, user_encodings=["utf-8", "cp1252", "latin-1"])
    text = found.unicode_markup or ""
    if "\0" in text:
        raise InputError(
            f"{file.name} is not a table in a known format. Save it as CSV (UTF-8) or xlsx."
        )
    if found.original_encoding in ("cp1252", "latin-1"):
        record.note(f"{file.name} is not UTF-8 and was read as Western European text.")
    return text


def read_text(source: Source) -> tuple[str, str]:
    """The name and the text of a file, packed or not, that takes no reading options."""
    record = Record(ReadOptions())
    try:
        file = load(source, record, "part")
    except AmbiguityError as error:
        raise InputError(f"{error.problem} Unpack it and choose one of them.") from error
    return file.name, decode(file, record)


def split_lines(name: str, text: str) -> list[str]:
    """Return every line, blank ones too, without its ending."""
    lines: list[str] = []
    start = 0
    # Line by line, since changing the endings first would take another copy of the file.
    while start < len(text):
        end = found if (found := text.find("\n", start)) >= 0 else len(text)
        line = text[start:end].removesuffix("\r").rstrip("\x1a")
        lines += line.split("\r", limits.MAX_LINES) if "\r" in line else [line]  # `in` is quicker.
        limits.check_table(name, len(lines), 1)
        start = end + 1
    _refuse_other_text(name, "\n".join(line[:200] for line in lines[:20]))
    return lines


def _refuse_other_text(name: str, start: str) -> None:
    if start.lower().startswith("%%matrixmarket"):
        raise InputError(
            f"{name} is a MatrixMarket file, which holds no names of genes or samples. Load it "
            "with its features and barcodes (scanpy's read_10x_mtx, Seurat's ReadMtx), and save "
            "it as h5ad or CSV."
        )
    if _MARKUP.match(start):
        raise InputError(
            f"{name} is a web page (HTML or XML), whatever its name says. If a spreadsheet "
            "program shows the table, save it from there as xlsx or CSV. If not, download the "
            "file again."
        )


def _read_path(path: Path) -> Upload:
    try:
        path = path.expanduser()
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose the file in it that holds the table.")
        limits.check_bytes(path.name, path.stat().st_size)
        with path.open("rb") as stream:
            # A pipe has no size to check beforehand.
            content = stream.read() if path.is_file() else stream.read(limits.MAX_BYTES + 1)
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from error
    except (OSError, RuntimeError) as error:
        raise InputError(f"{path} cannot be opened ({error}). Check the file.") from error
    return Upload(path.name, content)


def _unwrap(file: Upload, record: Record, option: str) -> Upload | None:
    packed = io.BytesIO(file.content)
    for magic, opener in _COMPRESSED.items():
        if file.content.startswith(magic):
            with opener(packed) as stream:
                return Upload(file.name, _inflate(file.name, stream))
    if file.content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(packed) as archive:
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                return None
            names = [member.filename for member in archive.infolist() if not member.is_dir()]
            name = _choose_member(file.name, names, record, option)
            limits.check_bytes(file.name, archive.getinfo(name).file_size)
            with archive.open(name) as stream:
                return Upload(PurePosixPath(name).name, _inflate(file.name, stream))
    if file.content[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(fileobj=packed, mode="r:") as tar:
            members = {member.name: member for member in tar if member.isfile()}
            name = _choose_member(file.name, list(members), record, option)
            return Upload(
                PurePosixPath(name).name, _inflate(file.name, tar.extractfile(members[name]))
            )
    return None


def _inflate(name: str, stream: Any) -> bytes:
    content: bytes = stream.read(_SMALL)
    if len(content) < _SMALL:
        return content
    # Measure before keeping, so that refusing an endless archive takes no memory.
    size = len(content)
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        limits.check_bytes(name, size)
    stream.seek(0)
    whole: bytes = stream.read(size)
    return whole


def _choose_member(file: str, names: Sequence[str], record: Record, option: str) -> str:
    names = [name for name in names if not _NOT_DATA.search(name)]
    if not names:
        raise InputError(f"{file} holds no table. Choose the file that holds the values.")
    if len(names) == 1:
        return names[0]
    if option in record.decisions:
        raise InputError(f"{file} is an archive within an archive. Unpack it first.")
    return record.choose(option, names, None, file, "holds several files")
