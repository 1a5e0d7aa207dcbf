"""What only the Windows build needs: pictures, the version information and the installer's lists of files."""

import struct
from pathlib import Path

from packaging.version import Version
from PyInstaller.utils.win32 import versioninfo as info
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImage, QImageReader, QPainter

from psobp_desktop import APP_NAME, RESOURCES, __version__

ICON_SIZES = (16, 24, 32, 48, 64, 256)


def write_icon(path: Path) -> None:
    """Qt writes only one size to an .ico file, which is a directory followed by PNG pictures."""
    pictures = [_png(_drawn(size)) for size in ICON_SIZES]
    directory, offset = struct.pack("<3H", 0, 1, len(pictures)), 6 + 16 * len(pictures)
    for size, picture in zip(ICON_SIZES, pictures, strict=True):
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    path.write_bytes(directory + b"".join(pictures))


def write_side_picture(path: Path) -> None:
    """For the installer's first and last pages, at twice their size, to stay sharp on a scaled screen."""
    picture = QImage(328, 628, QImage.Format.Format_RGB888)
    picture.fill("#0B69B7")
    with QPainter(picture) as painter:
        painter.drawImage(44, 120, _drawn(240))
    picture.save(str(path))


def _drawn(size: int) -> QImage:
    reader = QImageReader(str(RESOURCES / "icons" / "app.svg"))
    reader.setScaledSize(QSize(size, size))
    image = reader.read()
    if image.isNull():
        raise RuntimeError(reader.errorString())
    return image


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return buffer.data().data()


def version_information(name: str) -> info.VSVersionInfo:
    numbers = (*Version(__version__).release, 0)
    fields = {
        "ProductName": APP_NAME,
        "FileDescription": APP_NAME,
        "ProductVersion": __version__,
        "FileVersion": __version__,
        "OriginalFilename": f"{name}.exe",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*field) for field in fields.items()])
    english_unicode = info.VarStruct("Translation", [0x409, 1200])
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        [info.StringFileInfo([table]), info.VarFileInfo([english_unicode])],
    )


def write_installer_facts(bundle: Path, path: Path) -> None:
    """The uninstaller names every file, and removes only empty folders, so it cannot take a user's files."""
    members = sorted(bundle.rglob("*"), reverse=True)  # a folder comes after what it holds
    kilobytes = sum(member.stat().st_size for member in members) // 1024
    lines = [f'!define VERSION "{__version__}"', f"!define KILOBYTES {kilobytes}", "!macro RemoveBundle"]
    for member in members:
        name = str(member.relative_to(bundle)).replace("$", "$$")
        lines.append(f'  {"RMDir" if member.is_dir() else "Delete"} "$INSTDIR\\{name}"')
    path.write_text("\n".join([*lines, "!macroend", ""]), encoding="utf-8")
