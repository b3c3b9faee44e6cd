"""The neighbours of the small match: each sends a server one kind of input at its limit."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from skirmish_client import MatchClient, Refused, create_match, host, join
from skirmish_protocol.links import Link
from skirmish_protocol.wire.map_file import MAX_MAP_BYTES, MapFile
from skirmish_rules.commands import Deploy, EndActivation, Move, Ready
from skirmish_rules.maps.table_plan import MAX_MARKERS
from skirmish_rules.table.terrain import LARGE_TABLE_VERTEX_COUNT
from tests.support.large_maps import (
    WALL_COUNT,
    WALL_MAP_BUILDERS,
    build_creature_map,
    build_maze_map,
    build_scattered_map,
)

INLINE_WALL_COUNT = LARGE_TABLE_VERTEX_COUNT // 2
BOT_EVENT_COUNT = 10
RANDOM_TABLE_COUNT = 4


class NeighbourContext(NamedTuple):
    host_link: str
    """On the small match's server."""
    gm_host_link: str
    """On the server that the GM joins. In a cluster, that is another node."""
    long_match_link: str
    """The GM's link to a match with a long log."""
    scale: float

    def scale_count(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def get_gm_link(self, link: str) -> str:
        token = str(Link.from_string(link).token)
        return Link.from_string(self.gm_host_link).format_with_token(token)


async def complete_setup(players: Sequence[MatchClient]) -> MatchClient:
    """Deploy every crew, and return the player who has the first turn."""
    for player in players:
        await player.send(Deploy())
        position = await player.send(Ready())
    for player in players:
        await player.wait_for(position)
    return next(player for player in players if player.role == player.state.turn.seat)


async def play_on_walls(build_map: Callable[[int], MapFile], context: NeighbourContext) -> None:
    map_file = build_map(context.scale_count(WALL_COUNT))
    links = await create_match(context.host_link, map=map_file)
    async with (
        join(links.players[0]) as red,
        join(links.players[1]) as blue,
        join(context.get_gm_link(links.gm)) as gm,
    ):
        player = await complete_setup((red, blue))
        start_seq, table = player.position.seq, player.state.table
        figure_id = (await player.fetch_actions()).can_move[0]
        await player.reach(figure_id)
        await player.preview(Move(figure_id, (table.width // 2, table.height // 2)))
        for seat in ("red", "blue"):
            await gm.seat_bot(seat, reason="Benchmark")
        end_seq = start_seq + context.scale_count(BOT_EVENT_COUNT)
        await gm.wait_until(lambda: gm.position.seq >= end_seq)
        await gm.pause("Benchmark")
        await _read_whole_match(gm, context)
        await gm.table_plan()
        await gm.fork(start_seq)
        await gm.rewind(start_seq, "Benchmark")


async def replace_table(context: NeighbourContext) -> None:
    map_file = build_scattered_map(context.scale_count(WALL_COUNT))
    links = await create_match(context.host_link)
    async with host(context.host_link) as host_client:
        await host_client.read_map(map_file)
    async with join(links.spectator) as spectator, join(context.get_gm_link(links.gm)) as gm:
        await spectator.wait_for(await gm.set_table(map_file, "Benchmark"))


async def play_creature_phase(context: NeighbourContext) -> None:
    map_file = build_creature_map(context.scale_count(MAX_MARKERS))
    links = await create_match(context.host_link, map=map_file)
    async with join(links.players[0]) as red, join(links.players[1]) as blue:
        player = await complete_setup((red, blue))
        while player.state.turn.round == 1 and player.state.result is None:
            actions = await player.legal_actions()
            endings = (action for action in actions if isinstance(action, EndActivation))
            position = await player.send(next(endings, actions[0]))
            await asyncio.gather(red.wait_for(position), blue.wait_for(position))
            state = red.state
            seat = state.figures[state.pending.figure].seat if state.pending else state.turn.seat
            player = red if seat == "red" else blue


async def create_random_tables(context: NeighbourContext) -> None:
    for _ in range(context.scale_count(RANDOM_TABLE_COUNT)):
        await create_match(context.host_link, table="random")


async def upload_largest_file(context: NeighbourContext) -> None:
    async with host(context.host_link) as host_client:
        with suppress(Refused):
            await host_client.read_map(MapFile(bytes(context.scale_count(MAX_MAP_BYTES))))


async def read_long_match(context: NeighbourContext) -> None:
    async with join(context.long_match_link) as gm:
        await gm.history()
        await gm.state_at(gm.position.seq // 2)
        await gm.report()
        await gm.what_if("lethality")


async def import_long_match(context: NeighbourContext) -> None:
    async with join(context.long_match_link) as gm, host(context.host_link) as host_client:
        await host_client.import_record(await gm.export())


async def rewind_long_match(context: NeighbourContext) -> None:
    async with join(context.long_match_link) as gm:
        await gm.rewind((await gm.step(1)).position.seq, "Benchmark")
        branch_number = (await gm.branches())[-1].number
        await gm.branch(branch_number)
        await gm.restore(branch_number, "Benchmark")


async def _read_whole_match(gm: MatchClient, context: NeighbourContext) -> None:
    await gm.history()
    await gm.state_at(gm.position.seq)
    await gm.review(gm.position.seq)
    await gm.report()
    async with host(context.host_link) as host_client:
        record = await gm.export()
        await host_client.delete((await host_client.import_record(record)).match)


NEIGHBOURS: dict[str, Callable[[NeighbourContext], Awaitable[None]]] = {
    **{
        f"a match on {map_name}": partial(play_on_walls, build_map)
        for map_name, build_map in WALL_MAP_BUILDERS.items()
    },
    "the largest maze that needs no worker": partial(
        play_on_walls, lambda wall_count: build_maze_map(min(wall_count, INLINE_WALL_COUNT))
    ),
    "a change to a large table": replace_table,
    "a phase of creatures": play_creature_phase,
    "new random tables": create_random_tables,
    "the largest upload": upload_largest_file,
    "reading a long log": read_long_match,
    "exporting and importing it": import_long_match,
    "rewinding and restoring all of it": rewind_long_match,
}


def run_neighbour(name: str, context: NeighbourContext) -> None:
    """Run the neighbour `name` to completion. This is the entry point of its own process."""
    asyncio.run(NEIGHBOURS[name](context))
