"""Which rows count: hand edits, rules, duplicates and rows that cannot be used."""
