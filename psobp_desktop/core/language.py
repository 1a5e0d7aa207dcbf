"""Chinese and English. Source texts are English; `resources/locale` holds the Chinese."""

import gettext
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal

import msgspec

from psobp_desktop import RESOURCES

Language = Literal["en", "zh"]

_current: Language = "en"
_names_options = True

# A message that serves the window and the command line names its option in brackets: "(--lab-delay)".
_OPTION_HINT = re.compile(r" \(--[a-z][^()]*\)|（--[a-z][^（）]*）")

# In a Chinese template, a field and the spaces that part it from the Chinese around it.
_HAN = "[\u4e00-\u9fff]"
_SPACED_FIELD = re.compile(rf"((?<={_HAN}) )?\{{(\w+)\}}( (?={_HAN}))?")

# What the app adds to a column's name is stored in English, and only shown in Chinese.
CHINESE_MARKS = {"[mean]": "[均值]", " (lab)": "（化验）"}


class Text(msgspec.Struct, frozen=True):
    """A text in both languages, so that it follows a later switch."""

    en: str
    zh: str

    def __str__(self) -> str:
        words = self.zh if _current == "zh" else self.en
        return words if _names_options else _OPTION_HINT.sub("", words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and (self.en, self.zh) == (other.en, other.zh)

    def __hash__(self) -> int:
        return hash(self.en)

    def format(self, /, **values: object) -> "Text":
        """`str.format` in both languages. A value may itself be a `Text`."""
        english = {key: value.en if isinstance(value, Text) else value for key, value in values.items()}
        chinese = {key: value.zh if isinstance(value, Text) else value for key, value in values.items()}
        filled = _closed_up(self.zh, chinese).format(**chinese)
        return Text(self.en.format(**english), with_chinese_marks(filled))


def _closed_up(chinese: str, values: Mapping[str, object]) -> str:
    """The template without the spaces that would come to stand between two Chinese characters."""

    def closed(field: re.Match[str]) -> str:
        before, name, after = field.groups("")
        value = str(values.get(name, ""))
        starts, ends = (re.match(_HAN, edge) for edge in (value[:1], value[-1:]))
        return f"{'' if starts else before}{{{name}}}{'' if ends else after}"

    return _SPACED_FIELD.sub(closed, chinese)


def with_chinese_marks(words: str) -> str:
    for stored, shown in CHINESE_MARKS.items():
        words = words.replace(stored, shown)
    return words


def shown_name(name: str) -> str:
    """A column's name in the current language. `name_key` takes both forms for the same."""
    return with_chinese_marks(name) if _current == "zh" else name


def set_language(language: Language) -> None:
    global _current
    _current = language


def hide_option_hints() -> None:
    """Show texts without the command line's options, which mean nothing in the window."""
    global _names_options
    _names_options = False


def current_language() -> Language:
    return _current


def template(english: str, /) -> Text:
    """A template with its Chinese, to be filled later."""
    return Text(english, _chinese().gettext(english))


def text(english: str, /, **values: object) -> Text:
    """A template filled in both languages."""
    return template(english).format(**values)


def _(english: str, /, **values: object) -> str:
    """Like `text`, for words that are shown at once."""
    return str(text(english, **values))


def listing(items: Iterable[object], most: int = 6) -> Text:
    """Join names for a sentence, cutting a long list short. One name too many is as short as "and 1 more"."""
    parts = [item if isinstance(item, Text) else Text(str(item), str(item)) for item in items]
    most += len(parts) == most + 1
    shown = Text(", ".join(p.en for p in parts[:most]), "、".join(p.zh for p in parts[:most]))
    if len(parts) <= most:
        return shown
    return text("{names} and {count} more", names=shown, count=len(parts) - most)


def joined_sentences(sentences: Iterable[Text]) -> Text:
    parts = list(sentences)
    return Text(" ".join(part.en for part in parts), "".join(part.zh for part in parts))


@cache
def _chinese() -> gettext.NullTranslations:
    return gettext.translation("psobp", RESOURCES / "locale", ["zh"])
