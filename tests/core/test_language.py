import re
from string import Formatter

from psobp_desktop.core.language import Text, listing, set_language, text
from tools.translations import source_texts, stored_translations


def fields(template):
    return {(name, spec) for _words, name, spec, _conversion in Formatter().parse(template) if name}


def test_every_text_has_its_chinese_with_the_same_fields():
    stored = stored_translations()
    assert set(stored) == source_texts(), "run: python tools/translations.py"
    assert [english for english, chinese in stored.items() if not chinese] == []
    assert [english for english, chinese in stored.items() if fields(english) != fields(chinese)] == []


def test_the_compiled_catalogue_is_current():
    plain = {english: chinese for english, chinese in stored_translations().items() if "{" not in english}
    assert {english: text(english).zh for english in plain} == plain


def test_sentences_are_really_translated():
    sentences = {e: c for e, c in stored_translations().items() if len(re.findall(r"[a-z]{3,} ", e)) > 2}
    assert [english for english, chinese in sentences.items() if not re.search("[一-鿿]", chinese)] == []


def test_a_text_follows_a_later_switch_even_inside_another():
    words = text("Ignored ({reason}): {names}.", reason=text("constant"), names=listing(["{a}", "b"]))
    assert str(words) == "Ignored (constant): {a}, b."
    set_language("zh")
    assert str(words) == "已忽略（常数）：{a}、b。"


def test_no_space_is_left_between_two_chinese_characters():
    sentence = Text("", "根据 {inputs} 预测 {target}。")
    assert sentence.format(inputs=listing("abcd", most=2), target="HV").zh == "根据 a、b 及其他 2 项预测 HV。"
    assert sentence.format(inputs="进料 温度", target="强度").zh == "根据进料 温度预测强度。"
