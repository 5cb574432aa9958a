import numpy as np
import pytest
from scipy import stats

from botbench.experiments.results.statistics import mean, paired, share


@pytest.mark.parametrize(("hits", "count"), [(0, 10), (3, 7), (58, 100), (100, 100)])
def test_a_share_has_the_exact_interval(hits, count):
    expected = stats.binomtest(hits, count).proportion_ci(method="exact")
    estimate = share(hits, count)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


def test_a_mean_has_students_interval():
    expected = stats.ttest_1samp([2, 4, 3], 0).confidence_interval()
    assert (mean([2, 4, 3]).low, mean([2, 4, 3]).high) == pytest.approx(tuple(expected))


def test_one_observation_has_no_interval():
    assert mean([]) is None
    assert (mean([4]).value, mean([4]).low, mean([4]).excludes_zero) == (4, None, False)


def test_differences_of_one_size_get_the_exact_sign_test():
    estimate = paired(np.array([2.0] * 9 + [-2, 0, 0]))
    assert (estimate.p_value, estimate.count) == (pytest.approx(22 / 1024), 12)
    assert estimate.excludes_zero
    assert not paired(np.ones(5)).excludes_zero
    assert paired(np.zeros(3)).p_value == 1


def test_other_differences_get_an_interval_within_their_limit():
    estimate = paired(np.array([1, 0.9, -0.5]), limit=1)
    assert (estimate.low, estimate.high, estimate.p_value) == (-1, 1, None)
