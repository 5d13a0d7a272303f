"""From the ranks to a file, or to rank 0."""

import os
import tempfile
from contextlib import ExitStack
from types import SimpleNamespace
from typing import cast

import numpy as np

from glife.cluster import raster
from glife.cluster.block import Block
from glife.cluster.ranks import Ranks, pack, unpack
from glife.cluster.shares import columns_of
from glife.errors import notice
from glife.game import Game
from glife.system.files import is_regular, replacing


def whole(block: Block, shape: tuple[int, int], with_cells: bool) -> Game | None:
    """On rank 0, as much of a `Game` of the whole board as views and writers look at. Elsewhere None."""
    ranks = block.ranks
    parts = ranks.gather((block.own_population(), pack(block.own_cells()) if with_cells else None))
    if ranks.rank > 0:
        return None
    game = SimpleNamespace(generation=block.generation, shape=shape, rule=block.rule, edges=block.edges)
    game.population = sum(population for population, _ in parts)
    game.cells = np.empty(shape, np.uint8) if with_cells else None
    for rank, (_, packed) in enumerate(parts):
        if packed:
            columns = columns_of(rank, ranks.size, shape[1])
            game.cells[:, columns.start : columns.stop] = unpack(packed)
    return cast(Game, game)


def all_can_write(ranks: Ranks, path: str, format: str) -> bool:
    """Can each rank write its own columns of this file? Every rank must see a file that rank 0 makes."""
    if not ranks.broadcast(format in raster.FORMATS and is_regular(path)):
        return False
    with ExitStack() as stack:
        name = ""
        if ranks.rank == 0:
            folder = os.path.dirname(os.path.realpath(path))
            name = stack.enter_context(tempfile.NamedTemporaryFile(prefix=".glife-", dir=folder)).name
        seen = ranks.gather(os.access(ranks.broadcast(name), os.W_OK))
    if not all(seen):
        notice(f"rank {seen.index(False)} does not share the folder of {path}, so rank 0 will write it alone")
    return ranks.broadcast(all(seen))


def write_own(block: Block, shape: tuple[int, int], path: str, format: str) -> None:
    """All ranks fill one temporary file. Only when all have finished does rank 0 put it in place."""
    ranks = block.ranks
    header, layout = raster.begin(format, *shape)
    with ExitStack() as stack:
        name = ""
        if ranks.rank == 0:
            temporary = stack.enter_context(replacing(path))
            temporary.write(header)
            temporary.flush()
            name = temporary.name
        name, failure = ranks.broadcast(name), None
        try:
            with open(name, "r+b") as file:  # never "w", which would bring it back after rank 0 removed it
                layout.write(file, block.share.columns, block.own_cells())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            # Rank 0 decides. If it has given up and removed the file, this is not the error to report.
            failure = error
        if failure := next(filter(None, ranks.gather(failure)), None):
            raise failure
