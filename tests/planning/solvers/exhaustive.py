"""An oracle for detour problems that shares nothing with the solvers, and problems to ask it."""

import heapq
import random

from botbench.core.detour import DetourProblem


def cheapest_cost(problem):
    """Dijkstra's search over every state of the game. None if no plan exists."""
    edges, medkits = problem.edges.tolist(), problem.medkits.tolist()
    taken = sum(1 << medkit for medkit in problem.taken)
    queue, seen = [(0, (problem.start, problem.health, problem.has_flag, taken))], set()
    while queue:
        cost, state = heapq.heappop(queue)
        if state in seen:
            continue
        seen.add(state)
        node, health, has_flag, taken = state
        if has_flag and node == problem.home:
            return cost
        if not has_flag and node == problem.flag:
            heapq.heappush(queue, (cost, (node, health, True, 0)))
        for medkit, (place, heal) in enumerate(medkits):
            if place == node and not taken >> medkit & 1:
                healed = min(health + heal, problem.max_health)
                heapq.heappush(queue, (cost, (node, healed, has_flag, taken | 1 << medkit)))
        for origin, target, price, damage in edges:
            if origin == node and damage < health:
                heapq.heappush(queue, (cost + price, (target, health - damage, has_flag, taken)))
    return None


def tangled_problem(seed):
    """Anything legal: loops, parallel, one-way and free edges, useless medkits, runs under way."""
    rng = random.Random(seed)
    nodes = rng.sample(range(rng.choice([8, 1000])), rng.randint(1, 7))
    most = rng.choice([1, 5, 10, 10, 20, 20, 10_000])
    unit, price = max(1, most // 20), rng.choice([1, 1, 1, 10**11])

    def amount(share):
        return unit * rng.randint(0, int(share * most / unit) + 1)

    edges = []
    for _ in range(rng.randint(0, 3 * len(nodes))):
        ends = rng.choices(nodes, k=2)
        edges.append([*ends, price * rng.randint(0, 10), amount(rng.choice([0.2, 0.6, 1]))])
        if rng.random() < 0.6:
            edges.append([*ends[::-1], *edges[-1][2:]])
    medkits = [[rng.choice(nodes), amount(0.5)] for _ in range(rng.randint(0, 6))]
    start, flag, home = rng.choices(nodes, k=3)
    return DetourProblem(
        health=rng.randint(1, most),
        max_health=most,
        start=start,
        flag=flag,
        home=home,
        edges=edges,
        medkits=medkits,
        has_flag=rng.random() < 0.2,
        taken=tuple(index for index in range(len(medkits)) if rng.random() < 0.15),
    )


def tempting_problem(seed):
    """A hard road with easy side streets, where using a medkit twice would pay."""
    rng = random.Random(seed)
    road, size, most = rng.randint(2, 4), rng.randint(5, 8), rng.choice([10, 14])
    links = [(node - 1, node, rng.randint(2, most - 3)) for node in range(1, road)]
    links += [(rng.randrange(node), node, rng.randint(0, 2)) for node in range(road, size)]
    links += [(*rng.sample(range(size), 2), rng.randint(0, most)) for _ in range(rng.randint(0, 3))]
    edges = []
    for first, second, damage in links:
        cost = rng.randint(0, 6)
        edges += [[first, second, cost, damage], [second, first, cost, damage]]
    heals = rng.choice([[3], [5], [2, 3, 4, 7]])
    medkits = [[rng.randrange(size), rng.choice(heals)] for _ in range(rng.randint(3, 7))]
    return DetourProblem(
        health=rng.randint(2, most),
        max_health=most,
        start=0,
        flag=road - 1,
        home=0,
        edges=edges,
        medkits=medkits,
    )


def gated_problem(seed):
    """A weak bot must gather health in a small town before each crossing of a hard gate."""
    rng = random.Random(seed)
    size = rng.randint(4, 7)
    links = [(rng.randrange(node), node) for node in range(1, size)]
    links += [rng.sample(range(size), 2) for _ in range(rng.randint(0, 4))]
    edges = []
    for first, second in links:
        edges.append([first, second, rng.randint(0, 9), rng.randint(0, 2)])
        edges.append([second, first, rng.randint(0, 9), rng.randint(0, 2)])
    edges.append([rng.randrange(size), size, 1, rng.randint(5, 16)])
    edges.append([size, rng.randrange(size), 1, rng.randint(0, 3)])
    edges.append([rng.randrange(size), size + 1, 1, rng.randint(5, 16)])
    heals = rng.choice([[4], [3, 6], [2, 3, 5, 8]])
    medkits = [[rng.randrange(size), rng.choice(heals)] for _ in range(rng.randint(4, 7))]
    return DetourProblem(
        health=rng.randint(3, 8),
        max_health=rng.randint(16, 20),
        start=0,
        flag=size,
        home=size + 1,
        edges=edges,
        medkits=medkits,
    )
