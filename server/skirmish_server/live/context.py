"""The services that all connections and matches of one server share."""

from skirmish_server.counters import RequestCounters
from skirmish_server.limits import Limits
from skirmish_server.live.bots import BotRunner
from skirmish_server.live.host_access import HostAccess
from skirmish_server.live.image_cache import ImageCache
from skirmish_server.live.query_queue import QueryQueue
from skirmish_server.notifications.delivery_queue import DeliveryQueue
from skirmish_server.store.contract import Store


class ServerContext:
    def __init__(self, store: Store, host_key: bytes, limits: Limits) -> None:
        self.store = store
        self.host_key = host_key
        self.host_access = HostAccess(store, host_key)
        self.limits = limits
        self.image_cache = ImageCache(store)
        self.query_queue = QueryQueue(limits.query_timeout_seconds)
        self.counters = RequestCounters()
        self.delivery_queue = DeliveryQueue(store, limits)
        self.bot_runner = BotRunner()

    async def close(self) -> None:
        """Stop the bots and the webhook deliveries. The caller closes `store`."""
        await self.bot_runner.close()
        await self.delivery_queue.close()
