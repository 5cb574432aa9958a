import pytest
from scipy import stats

from botbench.experiments.results.statistics import mean, paired_difference, share


@pytest.mark.parametrize(("hits", "count"), [(0, 10), (3, 7), (58, 100), (100, 100)])
def test_a_share_has_wilsons_interval(hits, count):
    expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
    estimate = share(hits, count)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


def test_a_difference_pairs_the_instances_that_both_have():
    first, second = {1: 5, 2: 9, 3: 4, 4: 100}, {3: 1, 2: 5, 1: 3, 5: 0}
    expected = stats.ttest_rel([5, 9, 4], [3, 5, 1]).confidence_interval()
    estimate = paired_difference(first, second)
    assert (estimate.value, estimate.count, estimate.excludes_zero) == (3, 3, True)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


def test_one_observation_has_no_interval():
    assert mean([]) is None
    assert (mean([4]).value, mean([4]).low, mean([4]).excludes_zero) == (4, None, False)
