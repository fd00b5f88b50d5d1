"""Group the models of a ranking: an edge clique cover of the graph whose edges are the non-significant pairs."""

from collections.abc import Sequence

import numpy as np

from statkern._core.inputs import Mask


def find_groups(ranked: Sequence[str], differs: Mask) -> tuple[tuple[str, ...], ...]:
    """Find maximal cliques such that two models share one exactly when their pair is not significant.

    `differs` is upper triangular, in the order of `ranked`. Groups and their members are in that order too, and a model
    that differs from all others is a group alone. A graph can have exponentially many maximal cliques, so this is a
    deterministic greedy cover: it has at most one group per pair, but not always the minimum number of groups.
    """
    adjacency = ~(differs | differs.T)
    np.fill_diagonal(adjacency, False)
    # Bit j of neighbors[i] is set if models i and j do not differ; of uncovered[i], if they also share no group yet.
    neighbors = [int.from_bytes(row.tobytes(), "little") for row in np.packbits(adjacency, axis=1, bitorder="little")]
    uncovered = neighbors.copy()
    cliques = []
    for index in range(len(ranked)):
        if not neighbors[index]:
            cliques.append([index])
        while uncovered[index]:
            clique = _build_maximal_clique(index, neighbors, uncovered)
            nonmembers = ~sum(1 << member for member in clique)
            for member in clique:
                uncovered[member] &= nonmembers
            cliques.append(sorted(clique))
    return tuple(tuple(ranked[member] for member in clique) for clique in sorted(cliques))


def _build_maximal_clique(start: int, neighbors: Sequence[int], uncovered: Sequence[int]) -> list[int]:
    """Grow a clique from vertex `start`, preferring vertices with an uncovered edge to every member, then to any."""
    clique, candidates = [start], neighbors[start]
    uncovered_to_all = uncovered_to_any = uncovered[start]
    while candidates:
        preferred = uncovered_to_all or candidates & uncovered_to_any or candidates
        vertex = (preferred & -preferred).bit_length() - 1  # the lowest set bit
        clique.append(vertex)
        candidates &= neighbors[vertex]
        uncovered_to_all &= uncovered[vertex]
        uncovered_to_any |= uncovered[vertex]
    return clique
