"""The wording of each finding, by its code.

Files store the codes and the names of the values, so neither may change once released. The wording may.
"""

from psobp_desktop.core.language import Text, template

TEMPLATES = {
    # Parts of other findings
    "and_more": template("{names} and {count} more"),
    "cell": Text("{cell}", "{cell}"),
    "column_count": Text("{name} ({count})", "{name} ({count})"),
    "sentences": Text("{first} {second}", "{first}{second}"),
    # Model files of format 1 hold only sentences
    "quoted": Text("{en}", "{zh}"),
    # Reading
    "sheet_chosen": template("Read from the sheet {name}."),
    "encoding": template("The text is read as {name}."),
    "invalid_characters": template("Some characters are not valid {name}. Try another encoding."),
    "last_line_short": template("The last line is shorter than the others: the file may be cut off."),
    "other_table": template("Left out as another table: the rows from {row} on."),
    "columns_cropped": template("Only the columns {range} are read; the cells beside them are left out."),
    "no_header": template("There is no header, so the columns are called X1, X2 and so on."),
    "header_start": template("The header starts in row {row}; the rows above it are left out."),
    "header_rows": template("Rows {first} to {last} are read as the header."),
    "columns_renamed": template("Columns whose name was blank or repeated are now called {names}."),
    "transposed": template("The samples stand in columns, so the table was transposed."),
    "repeated_headers": template("Left out as repeated headers: rows {rows}."),
    "total_rows": template("Left out as totals or statistics: rows {rows}."),
    "note_rows": template("Left out as notes: rows {rows}."),
    "percentages": template("Percentages in {name} are read as fractions: 12% is 0.12."),
    "detection_limits": template("Cells like <0.01 in {name}, read as the limit itself: {count}."),
    "respelled": template("In {name}, other spellings are read as the commonest: {changes}."),
    "spellings_kept_apart": template("In {name}, these differ only in case, and are kept apart: {labels}."),
    "not_detected": template("Cells like {example} in {name} are below detection, and read as 0: {count}."),
    "unit_converted": template("{name} is converted from {unit} to {to}."),
    "unit_not_converted": template("{name} is given in {unit}, but its numbers are taken as {to}."),
    "grade_codes": template("The numbers in {name} are read as labels, such as grades."),
    "hidden_rows": template("Rows that are hidden in the workbook are included: {rows}."),
    "filtered_rows": template("The sheet is filtered. Its hidden rows are included."),
    "range_analysis": template("Left out as the range analysis: the rows from {row} on."),
    "quality_columns": template("Left out as marks of quality: {names}. Bad values, read as gaps: {count}."),
    "times_aligned": template("Each tag has its own times. They have become one time column."),
    "gap_codes": template("Read as gaps: {codes}, in {names}."),
    "unreadable_cells": template("Cells read as gaps in {names}: {count} ({examples})."),
    "empty_columns": template("Columns without any value: {names}."),
    "mixed_decimal_marks": template(
        "Cells with another decimal mark than the rest, in {names}: {count}. "
        "They are read as numbers, but may have been damaged when the file was saved."
    ),
    "decimal_comma": template("The decimal mark is a comma."),
    "pivoted": template("The file lists one value in each row. Each {name} has become a column."),
    "pivot_rows_left_out": template(
        "Rows left out because they lack a time or a tag, or repeat both: {count}."
    ),
    "bad_quality": template("Values marked as bad, read as gaps: {count}."),
    "date_and_time_joined": template("{date} and {time} are joined into one time."),
    "date_order": template("Dates in {name} are read as {order}."),
    "dmy": template("day/month/year"),
    "mdy": template("month/day/year"),
    "ymd": template("year/month/day"),
    "numbers_as_dates": template("The numbers in {name} are read as dates."),
    "durations": template("Times in {name} are read as durations, in {unit}."),
    "dates_as_numbers": template("Numbers in {name} that Excel shows as dates, read as numbers: {count}."),
    "numbers_lost_to_dates": template(
        "Dates among the numbers in {name}, read as gaps: {count}. Excel may have made them from numbers"
        " such as 1.5."
    ),
    "periods": template("{name} is read as a time: each period as its first day."),
    "no_year": template("{name} has no year, so its days are put in the years from 1901 on."),
    "time_from_parts": template("The time column {name} is made from {parts}."),
    "after_midnight": template(
        "Times in {name} that stand under the day before, such as a closing 00:00, moved to their own "
        "day: {count}."
    ),
    "day_and_month_swapped": template(
        "Excel had swapped day and month in part of {name}. They are changed back."
    ),
    "runs_backwards": template("{name} runs backwards: the newest row comes first."),
    # Appending and joining
    "rows_appended": template("Rows appended from {name}: {count}."),
    "columns_lacking": template("{name} lacks {names}, which are gaps there."),
    "columns_extra": template("Only {name} has {names}, which are left out."),
    "results_by_period": template(
        "{name} has dates without times, so each result stands on the last reading of its day or month."
    ),
    "zone_assumed": template(
        "Only one of {first} and {other} names a time zone. Both are taken to be on one clock."
    ),
    "rows_joined": template("Rows of {name} joined {by}: {count} of {total}."),
    "by_time": template("by time"),
    "by_key": template("by {names}"),
    "by_time_and_key": template("by time and {names}"),
    "join_is_denser": template(
        "{name} has more frequent rows, so each row takes only the latest of them. "
        "To average them, open it first and join the other."
    ),
    "join_times_shared": template(
        "Many rows share a time, and no key tells which of them a row of {name} belongs to."
    ),
    "sheet_not_joined": template("The sheet {name} could not be joined, so its results are left out."),
    "files_appended": template("Files read: {files}, with {count} rows."),
    "files_unlike": template("Passed over, as they have other columns: {names}."),
    "files_unreadable": template(
        "Passed over, as they cannot be read: {names}. Open one by itself to see why."
    ),
    "files_are_results": template("Passed over, as they are this program's results: {names}."),
    "likewise_in": template("Likewise in {names}."),
    "overlap_counted_once": template("Rows that several files have, which count once: {count}."),
    "overlap_conflicts": template(
        "{files} differ in {names} on {count} rows ({rows}). The later file's values are used."
    ),
    "overlap_kept": template(
        "{files} differ in {names} on most of the rows that they share ({count}: {rows}). Both rows are kept."
    ),
    "about_file": template("{name}: {notice}"),
    # Edits and steps
    "correction": template("row {row}, {name} → “{value}”"),
    "cells_corrected": template("Cells corrected by hand: {cells}."),
    "rows_excluded": template("Rows excluded by hand: {rows}."),
    "rule": Text("{name} {sign} {value}", "{name} {sign} {value}"),
    "steady_for_time": template("{name} steady within {value} for {minutes} min"),
    "steady_for_rows": template("{name} steady within {value} for {count} rows"),
    "column_lags": Text("{name} = {lags}", "{name} = {lags}"),
    "formula": template("Formula: {name} = {formula}"),
    "from_target": template("computed from a target"),
    "with_target": template("measured with a target, and so known no sooner"),
    "sampled_with_target": template(
        "{names}: filled only where {target} is, as lab results are, and so may not be known in time."
    ),
    "target_is_formula": template(
        "{target} is a formula of the inputs {names}. Ignore those that are known only later."
    ),
    "rule_applied": template("Only rows with {rule} are used."),
    "averaged": template("Inputs are averaged over {window} min, ending {delay} min earlier."),
    "horizon": template("Forecast horizon, in rows: {count}."),
    "lags": template("Lags: {lags}."),
    # Forecasts
    "forecast": template("Forecast of every step from 1 to {count}."),
    "order_overruled": template(
        "The chosen order does not apply: forecasts, soft sensors and series are tested on their newest rows."
    ),
    "perhaps_series": template(
        "The groups of {name} are held out whole. If they are lines or stations that run side by side, "
        "give it the role Series (--series), so that the test rows come after all training rows."
    ),
    "wild_target": template("their target is far outside all other values"),
    "forecast_seasons": template("Seasons found for {name}, in steps: {seasons}."),
    "forecast_reads": template("The forecast also reads, up to its origin: {names}."),
    "forecast_knows": template("Known in advance, and read at the forecast's own time: {names}."),
    "forecast_unrefined": template(
        "The method could not improve on the linear forecast of {name} for unseen rows, so that is kept."
    ),
    # Soft sensors
    "in_rows": template("{count} rows"),
    "in_seconds": template("{count} s"),
    "in_minutes": template("{count} min"),
    "in_hours": template("{count} h"),
    "in_days": template("{count} days"),
    "lab_delay": template("Each lab result is used from {delay} after its sample."),
    "no_lab_delay": template(
        "Each lab result is used from the next row on. If the lab takes longer, set its delay (--lab-delay), "
        "or these figures flatter."
    ),
    "no_lab_result": template("they come before the first lab result"),
    "readings_and_results": template(
        "Readings: {readings:,}, of which {results:,} have a lab result to learn from."
    ),
    "column_dynamics": template("{name} ({dead} and {lag})"),
    "dynamics": template("Dead times and lags: {inputs}."),
    "no_dynamics": template("No input has a dead time or a lag."),
    # Choosing columns and rows
    "ignored": template("Ignored ({reason}): {names}."),
    "is_empty": template("empty"),
    "is_constant": template("constant"),
    "is_further_time": template("a further time column"),
    "is_batch_id": template("a batch ID"),
    "is_free_text": template("an ID or free text"),
    "is_row_number": template("an ID or row number"),
    "is_elapsed_time": template("elapsed time"),
    "is_outcome": template("results such as pass or fail, which are seldom known in advance"),
    "is_earlier_result": template("results of an earlier prediction"),
    "is_copy": template("a copy of {name} on another scale"),
    "elapsed_time": template("{name} is elapsed time, so it orders the rows and is no input."),
    "rows_left_out": template("Rows left out because {reason}: {count}."),
    "by_hand": template("they were excluded by hand"),
    "rule_broken": template("they fail {rule}"),
    "no_target": template("they have no target"),
    "no_history": template("they have too little history"),
    "no_input": template("they have no input"),
    "frozen": template("every reading and target is frozen at its last value"),
    "no_prediction": template("they have no prediction"),
    "overdue": template("the joined {name} ends before them"),
    "trained_on": template("the model was trained on them"),
    "duplicate_rows": template("Rows that duplicate another: {count}."),
    "groups_kept_together": template("Rows with the same {name} are kept on one side of the split."),
    "batches_kept_together": template(
        "Rows with the same {names} look like one batch, so whole batches are held out ({count} in all). "
        "To predict only these same batches, turn off Find batches (--set find_batches=off)."
    ),
    "replicates_kept_together": template(
        "Rows that repeat the inputs of another stay on its side of the split: {count}."
    ),
    "few_settings": template(
        "The inputs have only {count} different settings, which the test rows share. "
        "The figures hold for these settings, and not for others."
    ),
    "split_in_blocks": template("The rows look like a process log, so blocks of rows are held out together."),
    "gaps_filled": template("Gaps are filled with the training rows' median or commonest category: {names}."),
    # Screening
    "target_leak": template(
        "Almost a copy of the target: {names}. "
        "If it is computed from the target, or known only later, ignore it."
    ),
    "target_computed": template(
        "{target} follows exactly from {first} {sign} {second}. "
        "If one of them is computed from the target, or known only later, ignore it."
    ),
    "outliers": template("Outliers, far from all other values: {names}."),
    "interpolated": template(
        "{name} runs in straight lines on {share:.0%} of the rows, as if filled in between real results. "
        "Such values are no measurements, and flatter the figures. Use the real results alone."
    ),
    "stuck_sensor": template("A sensor may be stuck, with one value for this many rows: {names}."),
    # Training, comparing and retraining
    "test_rows_seen": template(
        "Test rows of this model took part in the comparison. "
        "If the method was chosen by it, the test figures may be too good."
    ),
    "auto_blend": template("For {name}, Auto blends {parts}."),
    "linear_member": template("a linear fit ({share:.0%})"),
    "quadratic_member": template("a quadratic response surface ({share:.0%})"),
    "mixture_member": template("a response surface in Scheffé's form for mixtures ({share:.0%})"),
    "radial_member": template("a radial-basis network of {count} units ({share:.0%})"),
    "flexible_member": template("a flexible {sizes} network ({share:.0%})"),
    "flexible_members": template("{count} flexible {sizes} networks ({share:.0%})"),
    "smooth_members": template("{count} smooth {sizes} networks ({share:.0%})"),
    "inputs_reduced": template(
        "Of {all} inputs, the networks see {kept} directly, and {components} principal components."
    ),
    "inputs_scaled_up": template("The swarm scaled up {names}."),
    "tails_drawn_in": template("Long tails were drawn in for {names}."),
    "size_chosen": template(
        "Hidden units: {chosen} had the lowest validation error of the sizes from {first} to {last}."
    ),
    "trainer_replaced": template(
        "{used} was used: {wanted} takes at most {most:,} weights, and this network has {count:,}."
    ),
    "trainer_lm": template("Levenberg-Marquardt"),
    "trainer_br": template("Bayesian regularisation"),
    "trainer_scg": template("Scaled conjugate gradient"),
    "trainer_gdm": template("Gradient descent with momentum"),
    "taken_as_classes": template(
        "{name} holds only 0 and 1, which are taken as two classes. If they are amounts, make its kind "
        "Number (--kind COL=number)."
    ),
    "taken_as_number": template(
        "{name} holds only {count} whole numbers, and is taken as an amount. If they are codes for classes, "
        "make its kind Category (--kind COL=category); if not, Number."
    ),
    "zero_one_as_number": template(
        "{name} holds only 0 and 1, but is fitted as a number here. To predict it as two classes, make it "
        "the only target of a plain model."
    ),
    "rare_classes": template(
        "These classes of {name} have fewer than {fewest} rows to learn from, so they may be missed: "
        "{labels}. Add rows of them, or merge them with a like class."
    ),
    "class_given_away": template(
        "{names} alone gives the class away, by its values or its blanks, so it may be known only afterwards."
    ),
    "sampled_after_stop": template("After Stop, the figures were taken on an even sample of the rows."),
    "retrained_not_compared": template(
        "{name}: too few test rows are new to the old model to compare the two."
    ),
    "retrained_compared": template(
        "{name}: on {rows} rows that neither was trained on, the RMSE is {new}; the old model's is {old}."
    ),
}
