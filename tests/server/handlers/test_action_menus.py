"""`GetActions` with `menu`, and the sharing of one result between connections."""

from unittest.mock import Mock

from skirmish_rules.commands import Adjust
from skirmish_server.handlers import legal_actions
from tests.support.raw_client import connect_raw_client


async def test_tabs_and_gm_share_one_menu_for_each_position(connected_match, monkeypatch):
    await connected_match.complete_setup()
    build_menu = Mock(wraps=legal_actions.build_figure_menu)
    monkeypatch.setattr(legal_actions, "build_figure_menu", build_menu)
    links, state = connected_match.links, connected_match.gm.state
    seat = state.turn.seat
    player_link = links.players[list(state.crews).index(seat)]

    async def fetch_menu(link, **menu):
        async with connect_raw_client(link) as client:
            return await client.send_request(type="GetActions", id="1", seat=seat, menu=menu)

    menu = await fetch_menu(player_link)
    assert menu["figure"] == menu["able"][0]
    assert menu["reach"]["fans"]
    assert await fetch_menu(player_link, figure=menu["figure"]) == menu
    assert await fetch_menu(player_link, figure="no-such-figure") == menu
    assert await fetch_menu(links.gm) == menu
    assert build_menu.call_count == 1
    assert (await fetch_menu(links.spectator))["actions"] == []

    await connected_match.gm.send(Adjust("test", menu["figure"], health=1))
    assert (await fetch_menu(player_link))["seq"] > menu["seq"]
    assert build_menu.call_count == 3
    await connected_match.gm.pause("test")
    assert (await fetch_menu(player_link))["figure"] is None
