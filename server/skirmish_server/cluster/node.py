"""A node's cluster membership: its lease, other nodes' requests, and periodic reconciliation."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from skirmish_rules.refusal import RefusalError
from skirmish_server.cluster.bus import ReplyCallback
from skirmish_server.cluster.context import NodeContext, suppress_errors
from skirmish_server.cluster.forwarding import execute_forwarded_write
from skirmish_server.cluster.match_ownership import ClusterOwnership
from skirmish_server.cluster.messages import (
    ClusterMessage,
    ForwardedWrite,
    HandoverRequest,
    OwnerReply,
)
from skirmish_server.cluster.replication import replicate_to_rev
from skirmish_server.live.context import ServerContext
from skirmish_server.live.match import Match, MatchUnloadedError
from skirmish_server.live.registry import MatchRegistry
from skirmish_server.live.turn_notifier import configure_webhook
from skirmish_server.store.contract import StoreError
from skirmish_server.workers.pool import WorkerFailedError

log = logging.getLogger(__name__)

TICKS_PER_LEASE = 5


class ClusterNode:
    def __init__(
        self,
        server_context: ServerContext,
        context: NodeContext,
        registry: MatchRegistry,
        ownerships: Mapping[Match, ClusterOwnership],
    ) -> None:
        self.bus = context.bus
        self._limits = server_context.limits
        self._delivery_queue = server_context.delivery_queue
        self._context = context
        self._store = context.store
        self._lease = context.lease
        self._registry = registry
        self._ownerships = ownerships

    async def join_cluster(self, bus_url: str | None) -> None:
        await self._lease.renew_lease()
        if bus_url:
            await self.bus.connect_to_nats(bus_url, self._handle_request)
        log.info("Joined the cluster", extra={"node": self._context.node_id})

    async def leave_cluster(self) -> None:
        """Release the lease, so that other nodes can claim this node's matches immediately."""
        for match in self._registry.loaded_matches.values():
            match.mark_unloaded()
            self._ownerships[match].presence.publish_local_presence()
        background_tasks = self._context.background_tasks
        if background_tasks:
            await asyncio.wait(background_tasks, timeout=self._limits.close_seconds)
        with suppress(StoreError):
            await self._store.release_lease()
        for task in background_tasks:
            task.cancel()
        await self.bus.nats_connection.close()

    async def run_periodic_jobs(self) -> None:
        """Renew the lease, reconcile with the store and claim orphans, until cancelled."""
        jobs = self._lease.renew_lease, self._reconcile_with_store, self._claim_orphaned_matches
        async with asyncio.TaskGroup() as task_group:
            for job in jobs:
                task_group.create_task(self._run_periodic_job(job))

    def _handle_request(self, message: ClusterMessage, send_reply: ReplyCallback) -> None:
        if isinstance(message, ForwardedWrite | HandoverRequest):
            self._context.start_background_task(self._process_owner_request(message, send_reply))

    async def _process_owner_request(
        self, message: ForwardedWrite | HandoverRequest, send_reply: ReplyCallback
    ) -> None:
        reply = OwnerReply(None)
        try:
            match = await self._registry.find_loaded_match(message.match_id)
            if match is None or match.is_unloaded:
                # PostgreSQL may still record this node as the owner, after a failed release.
                await self._context.release_claim(message.match_id, message.fence)
                return
            ownership = self._ownerships[match]
            if (await ownership.get_owner()).fence == message.fence and match.is_owned:
                if isinstance(message, ForwardedWrite):
                    reply = await execute_forwarded_write(ownership, message)
                else:
                    await ownership.release_ownership()
        finally:
            send_reply(reply)

    async def _run_periodic_job(self, job: Callable[[], Awaitable[None]]) -> None:
        while True:
            await suppress_errors(job())
            await asyncio.sleep(self._store.lease_seconds / TICKS_PER_LEASE)

    async def _reconcile_with_store(self) -> None:
        """Poll PostgreSQL, to recover a lost final message and to keep working without NATS."""
        published_revs = {
            match: match.live_state.head.rev for match in self._registry.loaded_matches.values()
        }
        statuses = await self._store.read_ownership_statuses([match.id for match in published_revs])
        for match, published_rev in published_revs.items():
            status = statuses.get(match.id)
            # A log that is behind the replica has lost commits in a database failover.
            if status is None or status.rev < published_rev or match.is_unloaded:
                self._registry.unload_match(match)
                continue
            ownership = self._ownerships[match]
            if status.webhook_url != match.webhook_url:
                self._delivery_queue.cancel_deliveries(match.id)
                configure_webhook(match, status.webhook_url, self._delivery_queue)
            # While commit messages are arriving, waiting for them is cheaper than reading the log.
            if match.live_state.head.rev == ownership.last_reconciled_rev:
                await replicate_to_rev(match, status.rev)
            ownership.last_reconciled_rev = match.live_state.head.rev
            # A fence lower than the claim's was read before that claim was made.
            claim = ownership.claim
            if claim and (status.fence, status.is_unowned) > (claim.fence, False):
                ownership.invalidate_claim(claim)
            # A player's write claims the match. Bots need this job to claim it for them.
            if match.needs_bots and not match.is_owned:
                await suppress_errors(ownership.get_owner())

    async def _claim_orphaned_matches(self) -> None:
        """Claim matches whose owner has died, because bots may be playing with no clients."""
        # After a PostgreSQL outage every lease has expired, and live nodes are still renewing.
        if not self._lease.is_stable:
            return
        orphaned_match_ids = self._context.orphaned_match_ids
        orphaned_match_ids |= dict.fromkeys(await self._store.list_orphaned_matches())
        for match_id in list(orphaned_match_ids):
            del orphaned_match_ids[match_id]
            try:
                await self._claim_orphaned_match(match_id)
            except StoreError, MatchUnloadedError, TimeoutError, WorkerFailedError:
                # Once claimed, it is no longer listed as orphaned, so only this node can retry.
                orphaned_match_ids[match_id] = None
                return

    async def _claim_orphaned_match(self, match_id: str) -> None:
        claim = await self._store.claim_match(match_id)
        if claim and claim.owner == self._context.node_id:
            try:
                await self._registry.ensure_match_loaded(match_id)
            except WorkerFailedError:
                raise
            except RefusalError:
                await self._context.release_claim(match_id, claim.fence)
            if match := self._registry.loaded_matches.get(match_id):
                await self._ownerships[match].claim_if_unowned()
