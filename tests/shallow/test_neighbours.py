import numpy as np
import pytest

from da_ref.shallow.neighbours import NEIGHBOURS, NeighbourGraph


@pytest.mark.parametrize("repeats", [1, 40])
def test_a_stored_row_joins_with_the_links_it_has(repeats):
    Z = np.repeat(np.random.default_rng(0).normal(size=(400 // repeats, 5)), repeats, axis=0)
    graph = NeighbourGraph(Z)
    np.testing.assert_allclose(graph.join(Z[::-7]).toarray(), graph.links.toarray()[::-7])


def test_links_are_symmetric_and_average_at_most_one_a_row():
    links = NeighbourGraph(np.random.default_rng(0).normal(size=(100, 4))).links.toarray()
    np.testing.assert_allclose(links, links.T)
    assert 50 < links.sum() <= 100 and (links > 0).sum(axis=1).min() >= NEIGHBOURS


def test_a_cluster_outvotes_its_one_dissenter_and_leaves_the_other_cluster_alone():
    y = np.arange(40) % 2
    graph = NeighbourGraph(np.random.default_rng(0).normal(size=(40, 3)) + 12 * y[:, None] - 6)
    own = np.eye(2)[y]
    own[0] = 0.3, 0.7
    smoothed = graph.spread_out(own, 0.8)
    np.testing.assert_array_equal(smoothed.argmax(axis=1), y)
    np.testing.assert_allclose(smoothed[y == 1], own[y == 1])
    np.testing.assert_allclose(graph.spread_out(own, 0), own)


def test_a_lone_row_of_a_rare_class_keeps_its_opinion():
    rng = np.random.default_rng(0)
    centres, y = rng.normal(size=(3, 100)), np.append(np.arange(60) % 2, 2)
    graph = NeighbourGraph(centres[y] + 0.5 * rng.normal(size=(61, 100)))
    assert graph.spread_out(np.eye(3)[y], 0.9)[-1, 2] > 0.9
