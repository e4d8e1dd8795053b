"""What ingestion keeps of a server, worked out from replies whose times are given."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from jobs.llm import sharing
from jobs.llm.sharing import FEWEST, Flight, Share, is_live
from schemas.calls import Reply


def hear(share, depth, seconds, cold=False, tokens=100):
    share.learn(Flight(False, depth, cold, None), Reply("", None, "stop", 0, tokens, seconds))


def serve(share, width, depth, count):
    """A server that works on `width` at a time, and writes 100 tokens a second for each."""
    for n in range(count):
        tokens = (50, 100, 400)[n % 3]
        hear(share, depth, tokens / 100 * max(1, depth / width), tokens=tokens)


async def admitted(share, live, stack):
    is_live.set(live)
    count = 0
    while count < 256 and share.admits(live):
        await stack.enter_async_context(share.flight())
        count += 1
    return count


def lanes(share):
    """How many requests may leave: first of a backlog, and then live ones."""

    async def fill():
        async with AsyncExitStack() as stack:
            return [await admitted(share, live, stack) for live in (False, True)]

    return asyncio.run(fill())


@pytest.mark.parametrize("width", [4, 32, 256])
def test_share_fills_the_server_and_leaves_its_queue_short(width):
    share = Share()
    serve(share, width, 1, 1)
    serve(share, width, 256, 60)
    assert width <= share.size <= 1.5 * width + 1


def test_share_grows_until_the_server_is_full_and_shrinks_when_others_come():
    share = Share()
    for width in (64, 16):
        for _ in range(20):
            serve(share, width, depth := max(FEWEST, share.size), depth)
        assert width <= share.size <= 1.6 * width


def test_lone_requests_do_not_make_a_large_server_seem_small():
    share = Share()
    serve(share, 256, 256, 60)
    serve(share, 256, 1, 60)
    assert share.size >= 256


def test_time_that_a_server_took_to_load_its_model_is_not_taken_for_room():
    share = Share()
    for depth in range(1, 257):
        hear(share, depth, 30 + -(-depth // 4), cold=True)
    assert share.size == 0
    serve(share, 4, FEWEST, 2)
    assert 4 <= share.size <= 8


@pytest.mark.parametrize(("people", "each"), [(1, 2), (20, 10)])
def test_live_work_and_the_backlog_each_keep_a_share_that_grows_with_the_crowd(people, each):
    share = Share()
    share.make_room(people)
    assert lanes(share) == [each, each]


def test_all_slots_return_when_nobody_has_asked_for_a_while(monkeypatch):
    monkeypatch.setattr(sharing, "LINGER_SECONDS", 0)
    share = Share()
    share.make_room(1)
    assert lanes(share) == [256, 256]
