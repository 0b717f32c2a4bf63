"""Fills an Oxigraph store in the folder argv[1], reopens it and prints answers."""

import gc
import sys

from pyoxigraph import NamedNode, Quad, QuerySolutions, Store

NODES = 20_000
NEXT = NamedNode("urn:example:next")


def node(number: int) -> NamedNode:
    return NamedNode(f"urn:example:{number}")


def edge(start: int) -> Quad:
    return Quad(node(start), NEXT, node((7 * start + 1) % NODES))


def fill(folder: str) -> None:
    store = Store(folder)
    store.extend(edge(start) for start in range(0, NODES, 4))
    store.flush()
    # The bulk loader writes its own SST files, and ingests them.
    store.bulk_extend(edge(start) for start in range(1, NODES, 4))


def answer(folder: str) -> None:
    store = Store.read_only(folder)
    print("edges", len(store))
    print("found", sum(edge(start) in store for start in range(NODES)))
    paths = store.query(f"SELECT ?a ?c {{ ?a {NEXT} ?b . ?b {NEXT} ?c }} ORDER BY ?a")
    assert isinstance(paths, QuerySolutions)
    for path in paths:
        print(path["a"], path["c"])


fill(sys.argv[1])
gc.collect()
answer(sys.argv[1])
