"""A match's export size carries over to its next owner."""

from skirmish_server.live.capacity import HEADER_AND_HEAD_BYTES
from skirmish_server.live.export_size import load_export_size
from tests.support.map_fixtures import make_map_file, make_room_grid_map


async def test_new_owner_counts_images_that_previous_owner_stored(cluster):
    match = await cluster.create_distributed_match()
    await match.gm.set_table(make_map_file(make_room_grid_map(3)), "first")
    await match.sync_clients()
    (owner,) = cluster.list_owners(match.links.match)
    owner.registry.loaded_matches[match.links.match].mark_unloaded()
    await match.complete_setup()
    export_size = await load_export_size(owner.context.store, match.links.match)
    assert export_size + HEADER_AND_HEAD_BYTES == len(await match.gm.export())
