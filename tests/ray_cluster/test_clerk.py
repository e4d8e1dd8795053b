import asyncio

import pytest

from ray_cluster.clerk import Clerk


def inverses(_, numbers):
    return [1 / number for number in numbers]


@pytest.mark.parametrize("withdrawn", [4, 0])
def test_a_cancelled_task_leaves_no_other_waiting(database_url, withdrawn):
    """A file's replicas are cancelled when one of them meets an outage, while other files wait for the same answer."""

    async def ask():
        with Clerk(database_url) as clerk:
            inverse = clerk.gathering(inverses)
            cancelled, other = inverse(withdrawn), inverse(2)
            cancelled.cancel()
            return await asyncio.wait_for(other, 5)

    assert asyncio.run(ask()) == 0.5
