"""What `nebula.py` has the official client do: `import ADDRESS FILE`, or `pool ADDRESS STATEMENT TIMES`.

It prints the wall and CPU seconds of the work alone, without Python's start.
"""

from __future__ import annotations

import csv
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from importlib import import_module
from itertools import islice
from pathlib import Path

# It is installed beside the other peers, where the type checker does not look.
pools = import_module("nebulagraph_python.client.nebula_pool")
literals = import_module("nebulagraph_python.client.base_executor")


def inserts(file: Path) -> Iterator[str]:
    """The statements of the client's `upsert_batch_nodes_gql`, without its slower validation of each row."""
    with file.open(newline="") as lines:
        rows = csv.DictReader(lines)
        while batch := list(islice(rows, 1000)):
            typed = ({**row, "id": int(row["id"]), "born": date.fromisoformat(row["born"])} for row in batch)
            nodes = (f"(@`Actor` {{ {literals.unwrap_props(row)} }})" for row in typed)
            yield "INSERT OR UPDATE " + ", ".join(nodes)


def run(address: str, statements: Iterable[str], threads: int) -> None:
    """Run the statements over a pool, with no ping before each."""
    config = pools.NebulaPoolConfig(
        address, "root", "nebula", max_client_size=threads, block_when_exhausted=True, test_on_borrow=False
    )
    pool = pools.NebulaPool(config)

    def execute(statement: str) -> None:
        client = pool.get_client()
        result = client.execute(statement)
        assert result.is_succeeded
        list(result)
        pool.return_client(client)

    with ThreadPoolExecutor(threads) as workers:
        list(workers.map(execute, statements))
    pool.close()


def main() -> None:
    """Time one job."""
    job, address, *arguments = sys.argv[1:]
    wall, cpu = time.perf_counter(), time.process_time()
    if job == "import":
        run(address, inserts(Path(arguments[0])), 4)
    else:
        run(address, [arguments[0]] * int(arguments[1]), 8)
    print(time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    main()
