import pytest
from samples import KEY

from dsh_lark.demo.model import ScriptedModel


@pytest.fixture
async def acme():
    async with ScriptedModel(KEY).serve() as model:
        yield model
