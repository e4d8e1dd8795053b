"""Someone who waits for a model, and a caller with a backlog for the same server."""

import asyncio
import threading

from answers.agent.attention import attention, gate_of
from answers.agent.models import client_of
from jobs.llm.sharing import FEWEST, queue_of
from jobs.llm.switchboard import Switchboard
from jobs.llm.transport import new_session
from schemas.ledger import SUMMARISE, Priority
from schemas.models import Model
from store import ledger
from store.pool import Pool
from tests.dispatching import dispatcher_for
from tests.events import speech
from tests.eventually import eventually
from tests.scripted import MODEL, ScriptedServer, material, truthful

BACKLOG, LIVE = 12, 2
HELLO = {"messages": [{"role": "user", "content": "Hej"}]}


class HeldServer(ScriptedServer):
    """Takes one request at a time, in order, and answers none until `go` is set."""

    def __init__(self):
        super().__init__(self._answer, slots=1)
        self.go, self.answered, self.open, self.most_open = threading.Event(), [], 0, 0
        self.model = Model(name=MODEL, urls=[self.url])

    async def _answer(self, request):
        while not self.go.is_set():
            await asyncio.sleep(0.01)
        self.answered.append(material(request))
        return truthful(request)

    async def _chat(self, request):
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        try:
            return await super()._chat(request)
        finally:
            self.open -= 1


async def call(model):
    async with client_of(model) as client:
        return await client.complete(HELLO, 0)


async def until(condition):
    await asyncio.to_thread(eventually, condition)


def test_chat_passes_a_backlog_and_no_work_is_lost_or_doubled(database, database_url, publish):
    publish([speech(str(n), f"Bron har {n} pelare.") for n in range(BACKLOG)], model_follows=True)
    database.execute("UPDATE work SET priority = %s", [int(Priority.REPROCESS)])

    async def chat(pool):
        async with attention(pool.connection, server.model):
            reply = asyncio.create_task(call(server.model))
            await until(lambda: len(server.requests) > BACKLOG + LIVE and server.open == FEWEST + LIVE + 1)
            server.go.set()
            await reply

    with HeldServer() as server, Pool(database_url) as pool, dispatcher_for(database_url, server.model):
        try:
            eventually(lambda: server.open == BACKLOG)
            publish([speech(f"live-{n}", f"Färjan har {n} däck.") for n in range(LIVE)], model_follows=True)
            eventually(lambda: server.open == BACKLOG + LIVE)
            asyncio.run(chat(pool))
        finally:
            server.go.set()
        eventually(lambda: not ledger.backlog(database, SUMMARISE, 1))
    sent = [material(request) for request in server.requests]
    assert server.answered[: FEWEST + LIVE + 1] == [*sent[:FEWEST], *sent[BACKLOG : BACKLOG + LIVE], "Hej"]
    assert len(server.answered) == len(set(server.answered)) == BACKLOG + LIVE + 1
    tables = ("api.summaries", "api.model_calls", "api.missteps", "work")
    rows = [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]
    assert rows == [BACKLOG + LIVE, BACKLOG + LIVE, 0, 0]


def test_chat_with_one_model_takes_nothing_from_another():
    async def crowd(server):
        async with new_session() as session:
            board = Switchboard(session, {"ours": server.model})
            board.clients["ours"].fleet.replace({server.url: 256})
            board.make_room(queue_of(Model(name="another"), server.url), 1)
            board.make_room(queue_of(server.model, f"{server.url}/elsewhere"), 1)
            replies = asyncio.gather(*(board.clients["ours"].complete(HELLO, 0) for _ in range(BACKLOG)))
            await until(lambda: server.open == BACKLOG)
            server.go.set()
            await replies

    with HeldServer() as server:
        asyncio.run(crowd(server))
    assert len(server.requests) == BACKLOG


def test_chats_of_one_process_share_the_slots_that_are_set():
    async def chat():
        async with gate_of(model := Model(name=MODEL, urls=[server.url], slots=3)):
            await call(model)

    async def crowd():
        await asyncio.gather(*(chat() for _ in range(20)))

    with HeldServer() as server:
        server.latency = 0.005
        server.go.set()
        asyncio.run(crowd())
    assert server.most_open <= 3
    assert len(server.answered) == 20


def test_chat_is_answered_while_postgres_is_away():
    async def chat():
        async with attention(Pool(None).connection, server.model):  # a pool that is not open
            return await call(server.model)

    with HeldServer() as server:
        server.go.set()
        assert "Hej" in asyncio.run(chat()).text
