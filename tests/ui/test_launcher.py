import asyncio
import queue
import webbrowser

import streamlit as st

from gnr_ui.server.environment import owner_token
from gnr_ui.server.launcher import on_start
from gnr_ui.server.visitors import REGISTRY
from tests.synthetic import planted, quick
from tests.waiting import until


def test_with_a_display_the_browser_opens_at_the_servers_address(monkeypatch):
    async def start():
        async with on_start(None):
            pass

    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    options = {"server.headless": False, "server.address": "127.0.0.1", "server.port": 8765}
    monkeypatch.setattr(st, "get_option", options.get)
    asyncio.run(start())
    assert opened.get(timeout=60) == f"http://127.0.0.1:8765/?visit={owner_token()}"


def test_shutting_down_stops_the_jobs(monkeypatch):
    async def serve():
        async with on_start(None):
            endless = quick(generations=10**6, patience=None)
            REGISTRY.start(visitor, visitor.analysis_of(planted(), endless))
            until(lambda: visitor.job.progress.snapshot().curves)

    options = {"server.headless": True, "server.address": "127.0.0.1", "server.port": 8765}
    monkeypatch.setattr(st, "get_option", options.get)
    visitor = REGISTRY.admit(None)
    asyncio.run(serve())
    stopping = visitor.job.progress.stopping
    visitor.job.stop()
    assert stopping and visitor.job.wait(60)
    assert visitor.workspace.runs()[0].card().state == "unfinished"
