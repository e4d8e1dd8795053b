"""`kvarn feeds poll` on many feeds of one local host, timed as a whole command on a warm stack.

    python -m benchmarks.feeds [FEEDS]

The workers are held at a lock, so no model work is in the figures. Intake runs as usual.
"""

import asyncio
import json
import random
import sys
import time
from dataclasses import dataclass
from subprocess import CalledProcessError

from aiohttp import web

from benchmarks.harness import Stack, scratch_stack
from store.database import connect

ENTRIES, HANGING = 20, 20
WORDS = ["harbour", "council", "budget", "ferry", "school", "votes", "opens", "after", "the", "new", "on", "Monday"]


def invented_feed(number: int) -> bytes:
    def item(entry: int) -> str:
        paragraphs = "".join(f"<p>{' '.join(draw.choices(WORDS, k=40))}.</p>" for _ in range(3))
        return (
            f"<item><title>News {number}-{entry}</title><link>https://news.invalid/{number}/{entry}</link>"
            f"<guid>{number}-{entry}</guid><pubDate>Mon, 03 Jun 2024 10:{entry:02}:00 GMT</pubDate>"
            f"<description><![CDATA[{paragraphs}]]></description></item>"
        )

    draw = random.Random(number)
    items = "".join(map(item, range(ENTRIES)))
    return f"<rss version='2.0'><channel><title>Feed {number}</title>{items}</channel></rss>".encode()


@dataclass
class Host:
    feeds: list[bytes]
    validators: bool = True
    hanging: int = 0
    answered_at: float = 0

    async def handle(self, request: web.BaseRequest) -> web.Response:
        if (number := int(request.path[1:])) < self.hanging:
            await asyncio.Event().wait()
        self.answered_at = time.perf_counter()
        if self.validators and "If-None-Match" in request.headers:
            return web.Response(status=304)
        return web.Response(body=self.feeds[number], headers={"ETag": '"1"'} if self.validators else {})


def poll(name: str, stack: Stack, host: Host) -> None:
    started = time.perf_counter()
    try:
        output = stack.run("feeds", "poll", "--json")
    except CalledProcessError as error:  # which the hanging feeds cause
        output = error.stdout
    report = json.loads(output)
    seconds = f"{time.perf_counter() - started:5.1f} s, last answer after {host.answered_at - started:4.1f} s"
    counts = ", ".join(f"{report[count]:,} {count}" for count in ("polled", "unchanged", "failed", "events"))
    print(f"{name:28}{seconds}: {counts}", flush=True)


def measure(host: Host, port: int) -> None:
    with scratch_stack() as stack, connect(stack.json("status")["services"]["postgres"]["address"]) as holder:
        outlines = "".join(f'<outline xmlUrl="http://127.0.0.1:{port}/{n}"/>' for n in range(len(host.feeds)))
        (opml := stack.folder / "feeds.opml").write_text(f"<opml><body>{outlines}</body></opml>")
        holder.execute("SET idle_in_transaction_session_timeout = 0; BEGIN; LOCK summaries")
        print(f"{'import':28}{stack.seconds('feeds', 'import', opml):5.1f} s", flush=True)
        poll("first poll", stack, host)
        poll("unchanged, 304", stack, host)
        host.validators = False
        poll("unchanged, no validators", stack, host)
        host.hanging = HANGING
        poll(f"the first {HANGING} hang", stack, host)


async def main(feeds: str = "1000") -> None:
    host = Host([invented_feed(number) for number in range(int(feeds))])
    runner = web.ServerRunner(web.Server(host.handle, handler_cancellation=True))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    await asyncio.to_thread(measure, host, runner.addresses[0][1])
    await runner.cleanup()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
