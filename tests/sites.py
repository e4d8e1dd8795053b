"""A web server on loopback whose pages a test sets, and invented feeds to put on it."""

import asyncio
import threading
from contextlib import contextmanager

from aiohttp import web

TEXT = "The invented harbour board met on Monday. It agreed to dredge the northern channel before the autumn storms."


def item(name, text=TEXT, link=None, date="Mon, 03 Jun 2024 10:00:00 GMT"):
    link = f"<link>{link}</link>" if link else ""
    return (
        f"<item><guid isPermaLink='false'>{name}</guid><title>{name}</title>{link}"
        f"<pubDate>{date}</pubDate><description>{text}</description></item>"
    )


def rss(*items):
    """Each item is a name, or what `item` has made."""
    entries = "".join(entry if entry.startswith("<") else item(entry) for entry in items)
    return f"<?xml version='1.0'?><rss version='2.0'><channel><title>Invented news</title>{entries}</channel></rss>"


def answer(body="", status=200, **headers):
    async def respond(request):
        named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
        return web.Response(body=body.encode() if isinstance(body, str) else body, status=status, headers=named)

    return respond


def html(body):
    return answer(f"<!DOCTYPE html><html>{body}</html>", Content_Type="text/html; charset=utf-8")


async def hang(request):
    await asyncio.Event().wait()


class Site:
    def __init__(self):
        self.pages, self.requests, self.url = {}, [], None

    def serve(self, path, page):
        """A page is a feed's text or a handler. Returns its address."""
        self.pages[path] = answer(page) if isinstance(page, str) else page
        return self.url + path

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    async def handle(self, request):
        self.requests.append(request)
        return await self.pages.get(request.path, answer(status=404))(request)


@contextmanager
def running_site():
    site, loop = Site(), asyncio.new_event_loop()

    async def start():
        runner = web.ServerRunner(web.Server(site.handle, handler_cancellation=True), shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    runner = loop.run_until_complete(start())
    site.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield site
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
