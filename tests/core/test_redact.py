"""Masking takes secrets, and nothing else."""

import random
import string
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_lark.core.redact import redact, redact_unfinished, remember, remember_model_key, without_model_keys

ALPHANUMERIC, HEX = string.ascii_letters + string.digits, "0123456789abcdef"
MODEL_KEYS = [
    ("sk-", HEX, 32),
    ("sk-", string.ascii_lowercase, 48),
    ("sk-or-v1-", HEX, 64),
    ("sk-ant-api03-", f"{ALPHANUMERIC}-_", 95),
    ("AIza", f"{ALPHANUMERIC}-_", 35),
    ("hf_", string.ascii_letters, 34),
]
TOKENS = [("ghp_", ALPHANUMERIC, 36), ("AKIA", string.ascii_uppercase, 16), ("t-g1", ALPHANUMERIC, 38)]
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"


def generated(shape, seed):
    prefix, alphabet, length = shape
    return prefix + "".join(random.Random(seed).choices(alphabet, k=length))


@pytest.mark.parametrize(
    "text",
    [
        '<div class="sk-toggleable__content sk-estimator-doc-link fitted" id="sk-container-id-12">',
        "#sk-6a1e3b6e-1c3b-4c2e-9f0a-7d5c2b8e4f11 pre {",
        "sk-ecdsa-sha2-nistp256@openssh.com",
        "KEY=sk-your-api-key-goes-here KEY=sk-proj-xxxxxxxxxxxxxxxxxxxxxxxx ghp_XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX",
        "AKIAIOSFODNN7EXAMPLE xoxb-your-slack-bot-token-here",
        "Bearer YOUR_ACCESS_TOKEN_HERE, Bearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...",
        "connect(access_key=settings.aws_access_key_id, ticket=PROJ-1234-fix-the-login)",
        "postgres://postgres:postgres@db https://user:password@host redis://:${PASSWORD}@host x://a:****@b",
        "sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbXX0=",
        "commit 3d7f2c0b918b9021425527551146f377c4aa01ff, task-3d7f2c0b918b902142552755",
    ],
)
def test_words_ids_and_placeholders_are_spared(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "value", ["postgres", "changeme", "created_at", "12345678", "/home/me/.ssh/id_rsa", "lm-studio"]
)
def test_an_ordinary_value_of_a_variable_is_spared(value):
    remember(value)
    assert redact(f"image: {value}:16") == f"image: {value}:16"


@given(st.sampled_from(MODEL_KEYS + TOKENS), st.integers(), st.sampled_from(["", "-", "密钥是", '"', "a=", "\\n"]))
def test_a_key_is_masked_whole_and_never_shows_in_a_stream(shape, seed, before):
    secret = generated(shape, seed)
    text = f"{before}{secret}。"
    assert redact(text) == f"{before}[redacted]。"
    assert not any(secret[:6] in redact_unfinished(text[:end]) for end in range(len(text)))
    assert without_model_keys(text) == (redact(text) if shape in MODEL_KEYS else text)


@pytest.mark.parametrize(
    ("text", "secret"),
    [("-{} x", JWT), ("Bearer {} x", "q7Lm2Xw9Rt4Zk8Vb1Nc6"), ("mysql://root:{}@db x", "sunshine")],
)
def test_a_secret_known_by_its_surroundings_never_shows_in_a_stream(text, secret):
    whole = text.format(secret)
    assert redact(whole) == text.format("[redacted]")
    assert not any(secret[:4] in redact_unfinished(whole[:end]) for end in range(len(whole)))


def test_only_a_model_key_is_taken_from_a_message():
    remember_model_key("volc.7f3k2.private")
    remember("db.9x4q1.private")
    assert without_model_keys("volc.7f3k2.private db.9x4q1.private") == "[redacted] db.9x4q1.private"


def test_replaced_tokens_are_forgotten_and_nothing_else_is():
    remember("lasting.5r2w8.private")
    for number in range(100):
        remember(f"login.{number}.private", series="a login")
    masked = [number for number in range(100) if "login" not in redact(f"login.{number}.private")]
    assert masked == [96, 97, 98, 99]
    assert redact("lasting.5r2w8.private") == "[redacted]"


@pytest.mark.parametrize("unit", ["eyJ-", "eyJaaaaaaaa.", "sk-a", "Bearer ", "ticket=", "://a:", "0", "0f.", "hf_a"])
def test_hostile_text_takes_linear_time(unit):
    began = time.process_time()
    redact_unfinished("sk-" + unit * (300_000 // len(unit)))
    redact_unfinished(unit * (300_000 // len(unit)))
    assert time.process_time() - began < 3
