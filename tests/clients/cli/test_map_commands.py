"""`skirmish map`, `new --map` and `gm table`."""

import asyncio
import json

import pytest

from skirmish_client import join
from tests.support.map_fixtures import (
    make_bulkhead_map,
    make_exif_photo,
    make_table_file,
    make_universal_vtt,
)
from tests.support.server_process import ServerProcess, run_cli


@pytest.fixture
def map_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bulkhead.dd2vtt").write_text(json.dumps(make_bulkhead_map()))
    (tmp_path / "kitchen.jpg").write_bytes(make_exif_photo())
    (tmp_path / "bad.json").write_text(json.dumps(make_table_file(zones=[])))
    return tmp_path


def test_map_prints_size_in_inches_and_terrain(map_directory):
    map_json = json.loads(run_cli("map", "bulkhead.dd2vtt", "--json").stdout)
    expected_fields = {"width": 24, "height": 16, "walls": 2, "doors": 1, "picture": True}
    assert map_json.items() >= expected_fields.items()
    output = run_cli("map", "bulkhead.dd2vtt", "--square", 1.5).stdout
    assert output.startswith('bulkhead: 36" by 24"\nTerrain: wall x2, door x1.')


def test_image_requires_width_and_saves_as_table_file(map_directory):
    assert "width in inches" in run_cli("map", "kitchen.jpg").stderr
    save_arguments = ("map", "kitchen.jpg", "--width", 24, "--save", "kitchen.json")
    assert run_cli(*save_arguments).returncode == 0
    assert "File exists" in run_cli(*save_arguments).stderr
    assert json.loads(run_cli("map", "kitchen.json", "--json").stdout)["height"] == 36


def test_unplayable_table_prints_one_line_per_error(map_directory):
    result = run_cli("map", "bad.json", "--json")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines()[1:] == [
        f"There is no zone for {seat}." for seat in ("red", "blue")
    ]


def test_gm_replaces_map_of_new_match(map_directory):
    with ServerProcess(map_directory) as server:
        new_result = run_cli(
            "new", server.host_link, "--map", "kitchen.jpg", "--width", 24, "--json"
        )
        gm_link = json.loads(new_result.stdout)["gm"]
        table_result = run_cli("gm", "table", gm_link, "bulkhead.dd2vtt", "--reason", "walls")
        assert "The table is now bulkhead." in table_result.stdout
        assert "A match on kitchen" in run_cli("log", gm_link).stdout


def test_truncated_image_is_refused_without_save_option(map_directory):
    (map_directory / "half.jpg").write_bytes(make_exif_photo()[:-40])
    assert "cut short" in run_cli("map", "half.jpg", "--width", 24).stderr


async def fetch_features(link):
    async with join(link) as client:
        return client.state.features


def test_windows_are_reported_and_can_become_doors(map_directory):
    content = make_universal_vtt(walls=[[(2, 8), (20, 8)]], windows=[[(10, 8), (12, 8)]])
    (map_directory / "hut.dd2vtt").write_text(json.dumps(content))
    map_json = json.loads(run_cli("map", "hut.dd2vtt", "--json").stdout)
    assert (map_json["walls"], map_json["windows"], map_json["doors"]) == (2, 1, 0)
    with ServerProcess(map_directory) as server:
        arguments = "--map", "hut.dd2vtt", "--windows-as-doors", "--json"
        new_result = run_cli("new", server.host_link, *arguments)
        assert new_result.stderr == 'Cut away the wall under a door or window at 11", 8".\n'
        gm_link = json.loads(new_result.stdout)["gm"]
        assert asyncio.run(fetch_features(gm_link))["door 1"].open
        table_result = run_cli("gm", "table", gm_link, "hut.dd2vtt", "--reason", "glass")
        assert "The map has 1 window" in table_result.stderr
