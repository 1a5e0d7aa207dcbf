"""The container of every stored file: a ZIP archive of a JSON document and NumPy arrays. It runs no code."""

import io
import lzma
import re
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from psobp_desktop import __version__
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import Stamp, opened, saving
from psobp_desktop.core.language import Text, text
from psobp_desktop.study.files.codecs import Codec, Damaged, FromNewerRelease

Migration = Callable[[dict[str, Any]], None]  # changes a document of one version into the next, in place

# What zipfile and NumPy raise for bytes that are not what they claim to be.
_BROKEN_BYTES = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    tokenize.TokenError,
    SyntaxError,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
)


class _Heading(msgspec.Struct):
    """What every version of every document begins with."""

    format_version: int
    app_version: str = ""


@dataclass(frozen=True)
class FileFormat:
    """One kind of stored file. Its document is `name`.json, which holds the value under `key`."""

    name: str
    key: str
    version: int
    schema: Codec
    migrations: Mapping[int, Migration]  # by the version that each one reads
    largest_unpacked: int  # bytes
    damage_words: Callable[[str], Text]  # from the file's name

    def save(self, value: object, path: Path, seen: Stamp | None = None) -> None:
        with (
            saving(path, seen) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            document = {
                "format_version": self.version,
                "app_version": __version__,
                self.key: self.schema.write(value, _ZipArrays(archive)),
            }
            archive.writestr(
                f"{self.name}.json", msgspec.json.format(msgspec.json.encode(document), indent=1)
            )

    def load(self, path: Path) -> Any:
        """The stored value. Only what is wrong with the file becomes a `UserError`, and never a bug."""
        with opened(path) as file:
            try:
                with _unpacking():
                    archive = zipfile.ZipFile(file)
                return self._read(archive)
            except Damaged:
                raise UserError(self.damage_words(path.name)) from None
            except FromNewerRelease:
                raise UserError(
                    text(
                        "{name} was saved by a newer version of this app. Update the app to open it.",
                        name=path.name,
                    )
                ) from None

    def _read(self, archive: zipfile.ZipFile) -> Any:
        if sum(member.file_size for member in archive.infolist()) > self.largest_unpacked:
            raise Damaged("too large")
        with _unpacking():
            document = msgspec.json.decode(archive.read(f"{self.name}.json"))
            heading = msgspec.convert(document, _Heading)
        if heading.format_version > self.version:
            raise FromNewerRelease
        try:
            for version in range(heading.format_version, self.version):
                if version not in self.migrations:
                    raise Damaged("no release wrote this version")
                self.migrations[version](document)
            if document.get(self.key) is None:
                raise Damaged("empty")
            return self.schema.read(document[self.key], _ZipArrays(archive))
        except Damaged:
            # The archive is whole, so what a later release wrote is rather a value that is new.
            if _release(heading.app_version) > _release(__version__):
                raise FromNewerRelease from None
            raise


class _ZipArrays:
    """The arrays of an archive, each a member under arrays/."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def put(self, array: np.ndarray) -> str:
        name = f"arrays/{len(self._archive.infolist())}.npy"
        with self._archive.open(name, "w") as member:
            np.save(member, array, allow_pickle=False)
        return name

    def get(self, name: str) -> np.ndarray:
        with _unpacking():
            content = self._archive.read(name)
            try:
                return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
            except MemoryError:  # its bytes fitted, so its header claims more than it holds
                raise Damaged("an impossible shape") from None


@contextmanager
def _unpacking() -> Iterator[None]:
    """Around library calls alone, so that a fault of ours is not taken for damage."""
    try:
        yield
    except (*_BROKEN_BYTES, msgspec.MsgspecError) as error:
        raise Damaged(str(error)) from None


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall("[0-9]{1,9}", version)]
