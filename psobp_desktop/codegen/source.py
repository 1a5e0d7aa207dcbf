"""What the source files share: the skeletons, the opening comment and the tables of numbers."""

import re
import textwrap
from collections.abc import Callable, Iterable
from string import Template

from psobp_desktop import APP_NAME, RESOURCES
from psobp_desktop.codegen.program import CategoryInput, Program
from psobp_desktop.core.language import _, listing
from psobp_desktop.core.names import labelled
from psobp_desktop.evaluation.verdict import verdict_line
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.model.model import Model
from psobp_desktop.model.ops import Op
from psobp_desktop.study.specifications.limit_words import limit_lines
from psobp_desktop.views.run.tables import accuracy_line, valid_values


def skeleton(name: str) -> str:
    return (RESOURCES / "programs" / f"{name}.txt").read_text(encoding="utf-8")


def filled(template: str, **parts: object) -> bytes:
    return Template(skeleton(template)).substitute(parts).encode()


def joined(lines: Iterable[str], indent: int = 0) -> str:
    """The lines as one text, with a line end after each."""
    return "".join(" " * indent + line + "\n" for line in lines)


def remark(words: str) -> str:
    """Words that can neither end a comment, nor open one, nor reach past their line, in any language."""
    line = "".join(letter if letter.isprintable() else " " for letter in words)
    line = re.sub(r"(?<=[(/])(?=\*)|(?<=\*)(?=[)/])|(?<=\?)(?=\?)|(?<=/)(?=/)", " ", line)
    return line.translate(str.maketrans("\\{}", "＼｛｝"))


def stateless_note() -> str:
    return _(
        "This format cannot remember, so it holds only the soft sensor's steady-state model: it has no "
        "dead times or lags, and takes no lab results. The soft sensor's verdict and accuracy do not apply. "
        "Structured Text, SCL, C and Python hold the whole soft sensor."
    )


def rule_notes(model: Model, stateful: bool) -> list[str]:
    """What is left to the caller of the rules that look back, or that read a column which is no input."""
    derivation, targets = model.derivation, {spec.name for spec in model.target_specs}
    given = {feed.source.name for feed in derivation.feeds if not feed.shift and not feed.averaged}
    unchecked = [
        rule.words
        for rule in derivation.rules
        if rule.looks_back or not given.issuperset(raw_names([rule.column], derivation.formulas, given))
        if stateful or rule.column not in targets
    ]
    if not unchecked:
        return []
    notes = [
        _(
            "This file cannot check: {rules}. Use its results only where that holds.",
            rules=listing(unchecked, most=20),
        )
    ]
    return notes + [_("Give it no lab result whose sample was taken where that did not hold.")] * stateful


def accuracy(program: Program, target: int) -> str:
    if program.lacks_state:
        return _("The accuracy in this form is unknown.")
    return accuracy_line(program.run, target)


def general_notes(program: Program) -> list[str]:
    run = program.run
    notes = [
        f"{APP_NAME}: {run.title}, {run.created:%Y-%m-%d %H:%M}, {run.data.fingerprint}",
        stateless_note() if program.lacks_state else str(verdict_line(run)),
        _("Give raw values, in the units of the training data. Each _p_ is a class's probability.")
        if program.classes
        else _("Give raw values, in the units of the training data. _low and _high bound the 90% interval."),
        _("Unlike the app, this file does not flag unusual combinations of inputs."),
    ]
    if constants := [constant.words for constant in run.model.constants]:
        notes.append(
            _(
                "The model holds only while {values}, which this file cannot check.",
                values=listing(constants, most=20),
            )
        )
    notes += rule_notes(program.run.model, program.stateful)
    if run.model.derivation.needs_history:
        notes.append(_("An input named [t-2] is the value two rows earlier. Supply it yourself."))
    if any(feed.averaged for feed in run.model.derivation.feeds):
        notes.append(_("An input named [mean] is an average over time. Supply it yourself."))
    if program.lacks_state and any(feed.path for feed in run.model.derivation.feeds):
        notes.append(_("An input named [2] or [3] takes the same value as the one without that ending."))
    return notes + [str(line) for line in (*run.recipe.steps.described(), *limit_lines(run.model))]


def comment(program: Program, mark: str, usage: list[str], *, numbered: bool = False) -> str:
    """The opening comment of a source file, with `mark` before each line."""
    lines = [*general_notes(program), *usage, ""]
    for entry in program.ports:
        values = valid_values(entry.item)
        lines.append(f"{entry.identifier}: {labelled(entry.item.spec)}")
        if numbered and isinstance(entry, CategoryInput):
            lines += [f"    {code} = {label}" for code, label in enumerate(entry.labels, 1)]
        else:
            lines.append(f"    {values}")
    for number, spec in enumerate(program.run.model.target_specs):
        predicted, *others = (output for output in program.outputs if output.target == number)
        lines += [f"{predicted.identifier}: {labelled(spec)}", f"    {accuracy(program, number)}"]
        for code, (label, chance) in enumerate(zip(predicted.labels, others, strict=False), 1):
            lines.append(f"    {code} = {label}: {chance.identifier}")
    lines += ["", _("The status is 0 if all is well, or else the sum of:")]
    lines += [f"    {flag:4d} {words}" for flag, words in sorted(program.flags.items())]
    return "\n".join((mark + remark(line)).rstrip() for line in lines)


def footprint_line(size: int, program: Program, more_operations: int = 0) -> str:
    """What a program of `size` bytes costs. A weight takes two operations, and a function some ten."""
    operations = sum(2 * op.count + 10 * bool(op.function) for op in program.op_list.ops) + more_operations
    return _(
        "It needs about {size} KB of data memory, and {operations} arithmetic operations a call.",
        size=f"{size / 1024:,.1f}",
        operations=f"{int(float(f'{operations:.2g}')):,}",
    )


def wrapped(items: Iterable[object], line_end: str = "") -> str:
    return f"{line_end}\n".join(
        textwrap.wrap(", ".join(map(str, items)), 100, initial_indent=" " * 8, subsequent_indent=" " * 8)
    )


def tables(
    program: Program, number: Callable[[float], str] = repr, line_end: str = "", ops: list[Op] | None = None
) -> dict[str, object]:
    """The parts of a skeleton that run the ops: all of them, unless some are given."""
    ops = ops or program.op_list.ops
    numbers = [value for op in ops for value in op.numbers.tolist()]
    return {
        "kinds": wrapped((int(op.function) for op in ops), line_end),
        "firsts": wrapped((op.first for op in ops), line_end),
        "counts": wrapped((op.count for op in ops), line_end),
        "numbers": wrapped(map(number, numbers), line_end),
        "features": program.op_list.size - len(ops),
        "size": program.op_list.size,
        "last_value": program.op_list.size - 1,
        "last_op": len(ops) - 1,
        "last_number": len(numbers) - 1,
        "inputs": len(program.inputs),
    }
