"""Which files a new result may replace: empty ones, and earlier results of its own kind.

A file is known by its content, never by its name. Workbooks, Word and PDF files state their kind among
their properties; those of the first release are known by their titles.
"""

import html
import re
import zlib
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

from psobp_desktop import APP_NAME
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import opened
from psobp_desktop.core.language import text
from psobp_desktop.core.results import PART_COLUMN, Result

_HEAD = 1 << 20  # holds the header of the widest CSV
_ARCHIVES = {"model.json": Result.MODEL, "study.json": Result.STUDY}
_APP = re.escape(APP_NAME).encode()
_PROGRAM = re.compile(rb"(?m)^[ *#%%]+%b: .+, \d{4}-\d\d-\d\d \d\d:\d\d, |\A\x08.\x12.%b" % (_APP, _APP))
_PREDICTIONS = re.compile(rb'_predicted"?,(.*_low"?,.*_high"?|.*_p_.*),status(,|\r?$)')
_PREPARED = re.compile(rb",%b(_new)*\r?$" % PART_COLUMN.encode())
_PDF_FACTS = re.compile(rb"/Title \((.*?)\)\s*/Creator \((.*?)\)\s*/", re.DOTALL)

# How titles and the names of first sheets began in the first release. They must not follow later wording.
_FIRST_RELEASE = {
    Result.PREDICTIONS: ("Prediction", "预测报告", "预测结果"),
    Result.MODEL_REPORT: ("Model report", "Summary", "模型报告", "摘要"),
    Result.COMPARISON: ("Comparison", "方法对比"),
    Result.HEALTH_CHECK: ("Health check", "健康检查", "模型健康检查"),
    Result.SET_POINTS: ("Set point", "设定值"),
}
_FIRST_CALCULATOR = ("Excel calculator", "Excel 计算表")


def may_replace(path: Path, result: Result) -> bool:
    """Whether nothing of the user's own is lost if `result` is saved under this name."""
    try:
        if not path.is_file() or not path.stat().st_size:
            return True
    except OSError:  # saving will name the cause
        return True
    with opened(path) as file:
        return result in _results_in(file)


def check_replaceable(path: Path, result: Result, option: str) -> None:
    """Refuse a file that `result` may not replace, and name the option that allows it."""
    if not may_replace(path, result):
        raise UserError(
            text(
                "{name} already exists, and is not an earlier result of this kind. "
                "Save under another name, or give {option} to replace it.",
                name=path.name,
                option=option,
            )
        )


def _results_in(file: BinaryIO) -> set[Result]:
    """The kinds of result that a file may be; none if the app did not write it."""
    head = file.read(_HEAD)
    if head.startswith(b"PK"):
        try:
            with ZipFile(file) as archive:
                return _results_in_archive(archive)
        except (BadZipFile, KeyError, zlib.error, EOFError, RuntimeError, ValueError):
            return set()
    if head.startswith(b"%PDF"):
        facts = _PDF_FACTS.search(head[:20_000])
        title, creator = map(_pdf_text, facts.groups()) if facts else ("", "")
        return _results_in_print(creator, title) if creator.startswith(APP_NAME) else set()
    if _PROGRAM.search(head[:4096]):
        return {Result.PROGRAM}
    if _PREPARED.search(head.partition(b"\n")[0]):
        return {Result.TABLE}
    return {Result.PREDICTIONS} if _PREDICTIONS.search(head.partition(b"\n")[0]) else set()


def _results_in_archive(archive: ZipFile) -> set[Result]:
    def found(part: str, pattern: str) -> str:
        with archive.open(part) as content:
            match = re.search(pattern, content.read(_HEAD).decode(errors="replace"))
        return html.unescape(match[1]) if match else ""

    names = archive.namelist()
    if stored := [name for name in _ARCHIVES if name in names]:
        return {_ARCHIVES[name] for name in stored if found(name, '"(format_version)"')}
    creator, title, label = (
        found("docProps/core.xml", rf"<\w+:{name}\b[^>]*>([^<]*)")
        for name in ("creator", "title", "category")
    )
    if creator != APP_NAME:
        return set()
    if "xl/workbook.xml" not in names:
        return _results_in_print(label, title)
    if title in _FIRST_CALCULATOR and not label:
        return {Result.CALCULATOR}
    return _labelled(label) or _titled(found("xl/workbook.xml", r'<sheet [^>]*?name="([^"]*)"'))


def _results_in_print(label: str, title: str) -> set[Result]:
    """The kinds that a PDF or Word report may be: any, for one of the first release with the user's title."""
    return _labelled(label) or _titled(title) or set(_FIRST_RELEASE)


def _labelled(label: str) -> set[Result]:
    return {result for result in Result if result.label == label}


def _titled(title: str) -> set[Result]:
    return {result for result, starts in _FIRST_RELEASE.items() if title.startswith(starts)}


def _pdf_text(string: bytes) -> str:
    return re.sub(rb"\\([()\\])", rb"\1", string).decode("utf-16", errors="replace")
