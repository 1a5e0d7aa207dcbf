"""What would be lost with a study that has no file, and what passes from one study to the next."""

from dataclasses import replace

from msgspec import structs

from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.study.runs.comparisons import same_data
from psobp_desktop.study.study import Study


def holds_work(study: Study, as_opened: Study) -> bool:
    """Whether the study holds anything that neither its source nor a saved model would bring back."""
    if any(not kept.in_model_file for kept in study.runs):
        return True
    if not study.has_table:  # an operator's entries are a shift's, and no work to keep
        return False
    in_models = [kept.run for kept in study.runs if kept.table_id == study.table_id]
    # Settings that no run has used are not worth a question. A model can set a table up again, except for
    # its hand edits.
    recipe_kept = same_data(study.recipe, as_opened.recipe) or (
        study.recipe.edits == ManualEdits() and any(same_data(run.recipe, study.recipe) for run in in_models)
    )
    return (
        not recipe_kept
        or study.sources != as_opened.sources
        or study.specifications != as_opened.specifications
        or any(kept.name or kept.note for kept in study.runs)
        or any(all(run.comparison is not made for run in in_models) for made in study.comparisons)
    )


def with_open_models(study: Study, former: Study) -> Study:
    """A new study with the models that were open before it, which its table may be meant for.

    After a study with a table, those are the saved ones: the others went with that table.
    """
    models = former.runs
    specifications = structs.replace(former.specifications, limits=study.specifications.limits)
    if former.has_table:
        saved = (kept for kept in former.runs if kept.in_model_file)
        models = tuple(replace(kept, table_id="", name="", note="") for kept in saved)
        specifications = study.specifications
    last_number = max((kept.number for kept in models), default=0)
    return replace(study, runs=models, last_number=last_number, specifications=specifications)
