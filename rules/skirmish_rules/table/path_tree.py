"""The shortest-path tree: the one search from which every path and reach is read."""

from collections.abc import Callable, Container, Iterable
from heapq import heappop, heappush
from math import inf

from skirmish_rules.distances import Point
from skirmish_rules.table.patch import Edge, Node


class PathTree:
    """The cheapest paths from `root` that cost at most `max_cost`, found by A*.

    `estimate_remaining_cost` directs the search toward a goal, and more strongly if
    `estimate_weight` exceeds 1. The tree knows its graph only through `list_edges`, so the graph
    may span any number of tiles and layers.
    """

    def __init__(
        self,
        root: Node,
        list_edges: Callable[[Node], Iterable[Edge]],
        max_cost: float = inf,
        estimate_remaining_cost: Callable[[Node], float] = lambda node: 0,
        estimate_weight: float = 1,
    ) -> None:
        self.root = root
        self.costs: dict[Node, int] = {}
        """The cost of each node in the tree. A node comes after its parent."""
        self.parents: dict[Node, Node] = {}
        self._list_edges, self._max_cost = list_edges, max_cost
        self._estimate_remaining_cost = estimate_remaining_cost
        self._estimate_weight = estimate_weight
        self._frontier: list[tuple[float, int, Node]] = [(0, 0, root)]
        self._frontier_costs = {root: 0}

    @property
    def is_complete(self) -> bool:
        return not self._frontier

    def extend(self, goals: Container[Node] = (), max_node_count: float = inf) -> Node | None:
        """Add nodes until one is in `goals`, and return it. Return None if the nodes run out."""
        costs, frontier, frontier_costs = self.costs, self._frontier, self._frontier_costs
        while frontier and len(costs) < max_node_count:
            _, cost, node = heappop(frontier)
            if node in costs:
                continue
            costs[node] = cost
            for neighbour, edge_cost in self._list_edges(node):
                new_cost = cost + edge_cost
                if new_cost < frontier_costs.get(neighbour, inf) and neighbour not in costs:
                    estimate = self._estimate_remaining_cost(neighbour)
                    if new_cost + estimate <= self._max_cost:
                        frontier_costs[neighbour], self.parents[neighbour] = new_cost, node
                        priority = new_cost + self._estimate_weight * estimate
                        heappush(frontier, (priority, new_cost, neighbour))
            if node in goals:
                return node
        return None

    def list_points(self, node: Node) -> tuple[Point, ...]:
        """Return the points of the path from the root to `node`."""
        points = [node[:2]]
        while node != self.root:
            node = self.parents[node]
            points.append(node[:2])
        return tuple(reversed(points))
