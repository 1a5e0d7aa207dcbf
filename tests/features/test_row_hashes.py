import numpy as np

from psobp_desktop.features.rows.hashes import is_among, repeat_count


def test_hashes_are_found_and_counted_as_with_sets():
    hashes, known = np.random.default_rng(0).integers(300, size=(2, 200), dtype=np.uint32)
    assert is_among(hashes, np.sort(known)).tolist() == [own in set(known) for own in hashes]
    assert repeat_count(hashes) == len(hashes) - len(set(hashes))
    assert not is_among(hashes, known[:0]).any() and repeat_count(hashes[:0]) == 0
