"""The dispatcher in a thread, with no Ray."""

import uuid
from typing import get_args

from jobs.llm.prompt_files import Prompts
from ray_cluster.dispatcher import Dispatcher
from schemas.extraction import Extraction
from schemas.models import Casting, Role, RoleName
from tests.threads import in_thread


def castings_for(model, role=None):
    return {name: Casting(name, role or Role(), model, "llm_model") for name in get_args(RoleName)}


def dispatcher_for(database_url, model, role=None, prompts=None, castings=None, **extraction):
    castings = castings or castings_for(model, role)
    dispatcher = Dispatcher(database_url, uuid.uuid4(), castings, Prompts(prompts), Extraction(**extraction))
    return in_thread(dispatcher.run, dispatcher.stop)
