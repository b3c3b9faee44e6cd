"""Tests of the store contract, run against both SQLite and PostgreSQL."""

import asyncio

import pytest

from skirmish_server.store.contract import (
    DuplicateWriteError,
    MatchHead,
    OutcomeUnknownError,
    Receipt,
    SnapshotRow,
    StoreError,
)
from tests.support.store_fixtures import (
    commit_writes,
    make_rewind_write,
    make_step_write,
    open_store,
    read_live_step_bodies,
)


@pytest.fixture(params=["db", "pg_url"], ids=["sqlite", "postgres"])
def db_location(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def store(db_location):
    opened_store = await open_store(db_location)
    yield opened_store
    await opened_store.close()


async def test_write_advances_head_and_stores_receipt(store):
    await commit_writes(store, make_step_write(1, 3, 0), make_step_write(2, 5, 1))
    assert (await store.find_match("m")).head == MatchHead(2, 0, 5, "hash 2")
    assert await store.find_receipt("m", "red", "id2") == Receipt(2, 0, 5)
    assert await store.find_receipt("m", "blue", "id2") is None
    assert await read_live_step_bodies(store) == ["step 1", "step 2"]


@pytest.mark.parametrize("rev", [2, 4])
async def test_write_with_wrong_expected_rev_stores_nothing(store, rev):
    await commit_writes(store, make_step_write(1, 3, 0), make_step_write(2, 5, 1))
    with pytest.raises(OutcomeUnknownError):
        await store.commit_write(make_step_write(rev, 9, 2))
    assert await read_live_step_bodies(store) == ["step 1", "step 2"]


async def test_duplicate_request_id_raises_with_original_receipt(store):
    await commit_writes(store, make_step_write(1, 3, 0), make_step_write(2, 5, 1))
    duplicate_write = make_step_write(3, 9, 2)
    duplicate_write.request_id = "id2"
    with pytest.raises(DuplicateWriteError) as exc_info:
        await store.commit_write(duplicate_write)
    assert exc_info.value.receipt == Receipt(2, 0, 5)
    assert (await store.find_match("m")).head.rev == 2


async def test_failed_write_does_not_fail_other_writes_in_batch(store):
    writes = [
        make_step_write(1, 3, 0, "a"),
        make_step_write(7, 3, 0, "b"),
        make_step_write(1, 3, 0, "c"),
    ]
    results = await asyncio.gather(*map(store.commit_write, writes), return_exceptions=True)
    assert [type(result) for result in results] == [type(None), OutcomeUnknownError, type(None)]
    assert [row.id for row in await store.list_matches(0, 10)] == ["c", "a"]


async def test_truncation_retains_rewound_steps_and_receipts(store):
    await commit_writes(
        store,
        make_step_write(1, 3, 0),
        make_step_write(2, 5, 1),
        make_step_write(3, 6, 2),
        make_rewind_write(4, 1, after_seq=3),
    )
    assert await read_live_step_bodies(store) == ["step 1"]
    assert await store.read_branch_index("m", 3) == (1, [2, 3], [5, 6], [4, 4])
    assert (await store.read_cut_children("m", 1)).bodies == ["step 2"]
    assert await store.find_receipt("m", "red", "id3") == Receipt(3, 0, 6)
    record_batch = await store.read_records("m", 1, 10, include_steps=True)
    assert (record_batch.epoch, record_batch.bodies) == (1, ["step 2", "step 3", "note 4"])
    assert (await store.read_records("m", 0, 10, include_steps=False)).bodies == ["note 4"]


async def test_restored_steps_replace_truncated_steps(store):
    await commit_writes(
        store,
        make_step_write(1, 3, 0),
        make_step_write(2, 5, 1),
        make_rewind_write(3, 1, 3),
        make_step_write(4, 5, 1, epoch=1),
    )
    await store.commit_write(make_rewind_write(5, 2, after_seq=3, restored_revs=(2,)))
    assert await read_live_step_bodies(store) == ["step 1", "step 2"]
    assert (await store.read_branch_index("m", 4)).revs == [4]
    assert (await store.read_branch_index("m", 2)).revs == []


async def test_snapshot_requires_matching_step_hash_and_code_version(store):
    snapshot = SnapshotRow(5, "hash 2", "v1", "state")
    await commit_writes(
        store,
        make_step_write(1, 3, 0),
        make_step_write(2, 5, 1, snapshots=[snapshot]),
        make_step_write(3, 6, 2),
    )
    record_batch = await store.read_log_until("m", 6, "v1")
    assert (record_batch.snapshot, record_batch.bodies) == (snapshot, ["step 3"])
    assert (await store.read_log_until("m", 6, "v2")).snapshot is None
    await commit_writes(
        store,
        make_rewind_write(4, 1, after_seq=3),
        make_step_write(5, 5, 1, epoch=1),
        make_step_write(6, 6, 5, epoch=1),
    )
    record_batch = await store.read_log_until("m", 6, "v1")
    assert (record_batch.snapshot, record_batch.bodies) == (None, ["step 1", "step 5", "step 6"])


async def test_delete_match_removes_only_its_own_rows(store):
    await commit_writes(
        store,
        make_step_write(1, 3, 0),
        make_step_write(2, 5, 1),
        make_rewind_write(3, 1, 3),
        make_step_write(1, 3, 0, "n"),
    )
    await store.delete_match("m")
    assert await store.find_match("m") is None
    assert (await store.read_records("m", 0, 10, include_steps=True)).bodies == []
    assert await store.find_receipt("m", "red", "id1") is None
    assert await read_live_step_bodies(store, "n") == ["step 1"]


async def test_shared_image_is_deleted_with_last_referencing_match(store):
    await commit_writes(
        store,
        make_step_write(1, 3, 0, images={"b": b"both", "a": b"own"}),
        make_step_write(2, 5, 1, images={"b": b"both"}),
        make_step_write(1, 3, 0, "n", images={"b": b"both"}),
    )
    assert (await store.list_image_hashes("m"), await store.list_image_hashes("n")) == (
        ["a", "b"],
        ["b"],
    )
    await store.delete_match("m")
    assert (await store.find_image("a"), await store.find_image("b")) == (None, b"both")
    assert await store.list_image_hashes("m") == []
    await store.delete_match("n")
    assert await store.find_image("b") is None


async def test_failed_write_stores_no_image(store):
    await store.commit_write(make_step_write(1, 3, 0))
    with pytest.raises(OutcomeUnknownError):
        await store.commit_write(make_step_write(7, 9, 1, images={"a": b"lost"}))
    assert (await store.find_image("a"), await store.list_image_hashes("m")) == (None, [])


async def test_webhook_is_replaced_removed_and_deleted_with_match(store):
    await commit_writes(store, make_step_write(1, 3, 0), make_step_write(1, 3, 0, "n"))
    for match_id, url in [("m", "first"), ("m", "second"), ("n", "other"), ("absent", "lost")]:
        await store.set_webhook(match_id, url)
    assert [await store.find_webhook(match_id) for match_id in ("m", "n", "absent")] == [
        "second",
        "other",
        None,
    ]
    await store.set_webhook("m", None)
    assert (await store.find_webhook("m"), await store.find_webhook("n")) == (None, "other")
    await store.delete_match("n")
    assert await store.find_webhook("n") is None


async def test_added_receipt_is_kept_once_and_deleted_with_match(store):
    await store.commit_write(make_step_write(1, 3, 0))
    for match_id, rev in [("m", 1), ("m", 2), ("absent", 1)]:
        await store.add_receipt(match_id, "notifier", "key", Receipt(rev, 0, 3))
    assert await store.find_receipt("m", "notifier", "key") == Receipt(1, 0, 3)
    assert await store.find_receipt("absent", "notifier", "key") is None
    await store.delete_match("m")
    assert await store.find_receipt("m", "notifier", "key") is None


async def test_original_match_has_no_backup_info(store):
    await store.commit_write(make_step_write(1, 3, 0, secret=(1, "secret")))
    assert await store.find_backup_info("m") is None


async def test_request_id_accepts_any_character(store):
    await store.commit_write(make_step_write(1, 3, 0))
    for rev, request_id in enumerate(["a", "a\0", "a\0b", "a\\0", "\U0001f3b2"], 2):
        write = make_step_write(rev, rev + 2, rev - 1)
        write.request_id = request_id
        await store.commit_write(write)
        assert await store.find_receipt("m", "red", request_id) == Receipt(rev, 0, rev + 2)


async def test_record_body_round_trips_verbatim(store):
    body = '{"b": 1.0,  "a":"\\u0000 \\ud83c é \U0001f3b2 \\\\", "b":2}'
    write = make_step_write(1, 3, 0)
    write.steps = [write.steps[0]._replace(body=body)]
    await store.commit_write(write)
    assert await read_live_step_bodies(store) == [body]


async def test_epoch_accepts_timestamp_sized_value(store):
    await commit_writes(store, make_step_write(1, 3, 0), make_rewind_write(2, 2**50, after_seq=3))
    assert await store.find_receipt("m", "gm", "id2") == Receipt(2, 2**50, 3)


async def test_secret_and_summary_are_committed_with_step(store):
    await commit_writes(
        store, make_step_write(1, 3, 0, secret=(1, "s"), summary="new"), make_step_write(2, 5, 1)
    )
    assert (await store.read_secret("m", 1), (await store.find_match("m")).summary) == ("s", "new")
    with pytest.raises(StoreError, match="dice key 2 is missing"):
        await store.read_secret("m", 2)


async def test_record_batch_includes_journal_hashes_between_steps(store):
    await commit_writes(
        store,
        make_step_write(1, 3, 0),
        make_rewind_write(2, 1, 3),
        make_step_write(3, 5, 1, epoch=1),
        make_rewind_write(4, 2, 5),
    )
    record_batch = await store.read_log_until("m", 5, "v1")
    assert (record_batch.epoch, record_batch.revs, record_batch.journal_hashes) == (
        2,
        [1, 3],
        {2: "hash 2"},
    )
    assert await store.read_journal("m", 4, excluded_kind="Said") == ["note 2", "note 4"]
    assert await store.read_journal("m", 4, excluded_kind="Rewound") == []
    assert await store.read_journal("m", 3, excluded_kind="Said") == ["note 2"]


async def test_matches_with_equal_timestamps_are_listed_newest_first(store):
    await commit_writes(
        store, *(make_step_write(1, 3, 0, match_id) for match_id in ["ab", "ac", "aa", "b"])
    )
    assert [row.id for row in await store.list_matches(1, 2)] == ["aa", "ac"]
    assert await store.count_matches() == 4


async def test_host_key_and_matches_persist_after_reopening(db_location):
    first_store = await open_store(db_location)
    host_key = await first_store.read_host_key()
    await first_store.commit_write(make_step_write(1, 3, 0))
    await first_store.close()
    reopened_store = await open_store(db_location)
    await reopened_store.check_health()
    assert (
        len(host_key),
        await reopened_store.read_host_key(),
        await read_live_step_bodies(reopened_store),
    ) == (
        32,
        host_key,
        ["step 1"],
    )
    await reopened_store.close()
