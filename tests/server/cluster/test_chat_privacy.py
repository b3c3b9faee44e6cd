"""A gallery message reaches no player on the match's owner or on a replica."""

import pytest

from tests.support.chat_privacy import assert_gallery_is_withheld_until_match_ends


@pytest.mark.parametrize("node_index", [0, 1], ids=["owner", "replica"])
async def test_gallery_is_withheld_from_players(cluster, open_play_match, node_index):
    player_link = cluster.get_node_link(cluster.nodes[node_index], open_play_match.links.players[1])
    await assert_gallery_is_withheld_until_match_ends(open_play_match, player_link)
