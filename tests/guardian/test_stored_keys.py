"""A stored key outlasts a locked keyring, and goes only to its own host whatever becomes of `providers.json`."""

import json
import shutil

import pytest
from harness import served
from machine import KEYRING, NOTHING_GIVEN, linux_only
from samples import KEY

from dsh_lark.agents import launch_for
from dsh_lark.config.providers import BUILT_IN, Provider, ProviderFile, store_key
from dsh_lark.core.text import UserError
from dsh_lark.demo.model import ScriptedModel, call
from dsh_lark.guardian.credentials import CredentialCache
from dsh_lark.system.files import write_private

pytestmark = pytest.mark.anyio


@pytest.fixture
def mirrored(commands):
    """Settings whose stored key is a mirror's."""
    settings, mirror = commands.daemon.settings, Provider(base_url="http://127.0.0.1:1")
    with ProviderFile(settings).edit() as catalogue:
        catalogue.providers[BUILT_IN] = mirror
    store_key(settings, BUILT_IN, mirror, KEY)
    return settings


async def test_safe_mode_keeps_to_the_mirror_when_the_providers_are_damaged(machine):
    async with ScriptedModel(KEY).serve() as mirror:
        catalogue = {"providers": {BUILT_IN: {"base_url": mirror.url}}}
        write_private(providers := machine.state / "providers.json", json.dumps(catalogue))
        write_private(machine.state / "secrets.json", json.dumps({"DEEPSEEK_API_KEY": KEY}))
        await (await machine.start()).stop()
        providers.write_text("{broken")
        await machine.guard()
        chat = machine.admin
        await chat.sees("guardian has taken over")
        chat.say("/safemode")
        await chat.sees("Safe mode is ready")
        await served(chat, mirror)
    assert machine.model.requests == []


async def test_safe_mode_leaves_out_a_key_whose_address_is_unknown(mirrored):
    ProviderFile(mirrored).path.write_text("{broken")
    shutil.rmtree(mirrored.state_dir / "key-addresses")
    credentials = CredentialCache(mirrored)
    assert KEY not in credentials.launch().env.values()
    assert credentials.withholds_key


async def test_a_mirrors_key_is_not_used_once_the_providers_are_deleted(commands, mirrored):
    ProviderFile(mirrored).path.unlink()
    assert KEY not in launch_for(mirrored).env.values()
    assert "for another address" in await commands.send("/key list")


async def test_a_mirrors_key_is_not_in_the_variable_that_web_search_reads(mirrored):
    assert [name for name, value in launch_for(mirrored).env.items() if value == KEY] == [
        "LARK_DEEPSEEK_OFFICIAL_API_KEY"
    ]


async def test_a_key_is_refused_as_the_model_setting(commands):
    with pytest.raises(UserError, match="holds a key"):
        launch_for(commands.daemon.settings.model_copy(update={"model": "sk-" + "4e" * 16}))


@linux_only
async def test_a_bot_whose_keyring_locks_keeps_its_key_and_is_not_restarted(machine, folder):
    await machine.succeeds("setup", "--no-guardian", **KEYRING)
    settings = {**NOTHING_GIVEN, **KEYRING}
    await machine.succeeds("guardian", "install", **settings)
    daemon = await machine.serving()
    (lock := folder / "keyring.locked").touch()
    assert "default model is now" in (await machine.direct().command("/model default deepseek-v4-pro")).text
    await machine.answers()

    code, output = await machine.cli("restart", **settings)
    assert (code, "left running" in output, machine.daemon) == (1, True, daemon)
    lock.unlink()
    await machine.succeeds("restart", **settings)
    await machine.serving(daemon)


async def test_web_search_gets_no_key_while_the_base_url_is_a_mirrors(own_bot):
    # The closed port keeps a search that did get the key on this machine.
    bot = await own_bot.start(HTTPS_PROXY="http://127.0.0.1:1")
    await bot.direct().ask(task := bot.model.script(call("web_search", queries=["dsh"]), "Over."))
    assert "DEEPSEEK_SEARCH_API_KEY" in (await bot.asked(task, 2)).text
