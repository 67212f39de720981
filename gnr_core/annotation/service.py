"""Ask MyGene.info, for a bounded time and without ever raising."""

import os
import ssl
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx
import truststore

from gnr_core.annotation.cache import Cache
from gnr_core.annotation.records import GeneRecord, Query
from gnr_core.annotation.replies import FIELDS, read_reply

DEFAULT_URL = "https://mygene.info/v3"
REQUEST_SECONDS = 4.0
TOTAL_SECONDS = 8.0
RETRY_PAUSES = (0.2, 0.5)
# Small enough to arrive within the timeout with every GO term and pathway.
BATCH_SIZE = 50

Found = dict[Query, tuple[GeneRecord, ...]]


@contextmanager
def open_client(url: str) -> Iterator[Any]:
    """Make the `mygene` client. Nothing else in the project does."""
    import mygene

    client = mygene.MyGeneInfo()
    client.url = url
    client.delay = 0
    # A hospital's own authority is in the system's store, and not in the list that httpx brings.
    authorities = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # The client has no timeout of its own, and replaces ours unless the flag is set.
    with httpx.Client(timeout=REQUEST_SECONDS, verify=authorities) as client.http_client:
        client.http_client_setup = True
        yield client


class Service:
    """The service behind its cache, for one panel. After a failure only the cache answers.

    Attributes
    ----------
    failure
        What went wrong, as the end of a sentence that starts with the service's name.
    unanswered
        Queries on which neither the service nor its cache had a say.
    """

    def __init__(self, *, offline: bool, cache: Path | None = None) -> None:
        self._url = (os.environ.get("GNR_MYGENE_URL") or DEFAULT_URL).rstrip("/")
        self._cache = Cache(self._url, cache)
        self._offline = offline
        self._seconds_left = TOTAL_SECONDS
        self.failure = ""
        self.unanswered: set[Query] = set()

    def look_up(self, queries: Collection[Query]) -> Found:
        """Return the genes of each query that has any."""
        cached = {query: entry for query in queries if (entry := self._cache.get(query))}
        # Old entries are asked for again, but still serve if that fails.
        found = {query: entry.records for query, entry in cached.items()}
        due = [query for query in queries if query not in cached or not cached[query].is_fresh]
        for batch in _batches(due):
            answer = None if self._offline or self.failure else self._ask(batch)
            if answer is None:
                self.unanswered.update(query for query in batch if query not in cached)
                continue
            for query in batch:
                if query.term in answer:
                    found[query] = answer[query.term]
                    self._cache.put(query, found[query])
        return found

    def _ask(self, batch: list[Query]) -> dict[str, tuple[GeneRecord, ...]] | None:
        stack = ExitStack()
        try:
            client = stack.enter_context(open_client(self._url))
        # The environment's proxies and certificates fail in many ways, ImportError among them.
        # The error's text is left out, since a proxy's address can hold a password.
        except Exception:
            self.failure = "could not be asked with this computer's proxy or certificate settings"
            return None
        try:
            with stack:
                return read_reply(self._post_with_retries(client, batch))
        except (TimeoutError, httpx.TimeoutException):
            self.failure = "did not answer in time"
        except httpx.HTTPStatusError as error:
            self.failure = f"answered with error {error.response.status_code}"
        # The client walks a reply unchecked, so a login page or other JSON raises any of these.
        except (ValueError, AttributeError, KeyError, TypeError):
            self.failure = "sent a reply that could not be read, such as a network's login page"
        except Exception:  # A SOCKS proxy's errors are not among httpx's.
            self.failure = "could not be reached"
        return None

    def _post_with_retries(self, client: Any, batch: list[Query]) -> Any:
        for pause in RETRY_PAUSES:
            try:
                return self._post(client, batch)
            except (httpx.HTTPStatusError, httpx.RemoteProtocolError, httpx.ReadError):
                time.sleep(pause)
                self._seconds_left -= pause
        return self._post(client, batch)

    def _post(self, client: Any, batch: list[Query]) -> Any:
        """Wait in a thread, since httpx's timeout covers neither DNS nor a reply that trickles."""
        reply: Future[Any] = Future()
        _, scope, species = batch[0]

        def post() -> None:
            try:
                hits = client.querymany(
                    [query.term for query in batch],
                    scopes="entrezgene,retired" if scope == "entrezgene" else scope,
                    fields=FIELDS,
                    species=species,
                    verbose=False,
                )
                reply.set_result(hits)
            except Exception as error:
                reply.set_exception(error)

        started = time.monotonic()
        threading.Thread(target=post, name="mygene", daemon=True).start()
        try:
            return reply.result(timeout=self._seconds_left)
        finally:
            self._seconds_left -= time.monotonic() - started


def _batches(queries: Collection[Query]) -> Iterator[list[Query]]:
    groups = defaultdict(list)
    for query in dict.fromkeys(queries):
        groups[query.scope, query.species].append(query)
    for group in groups.values():
        for start in range(0, len(group), BATCH_SIZE):
            yield group[start : start + BATCH_SIZE]
