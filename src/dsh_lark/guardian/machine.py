"""The guardian's decisions. Time is an argument, and only time spent watching counts."""

from dataclasses import dataclass, replace
from typing import Literal

from dsh_lark.lifecycle.presence import RequestedMode

Mode = Literal["standby", "takeover", "safe", "stopped"]
Cause = Literal["", "cannot_start", "crash_loop", "hung"]
Action = Literal["", "launch", "stop", "kill", "reload", "announce"]

CRASH_LOOP = 5
FAILED_STARTS = 2
STABLE_SECONDS = 60
LONGEST_COOLDOWN = 300


@dataclass(frozen=True, slots=True)
class Limits:
    poll: float
    hung_after: float


@dataclass(frozen=True, slots=True)
class Seen:
    elapsed: float
    daemon: Literal["absent", "starting", "present"]
    """Once present, it wants the connection."""
    beat: int = 0
    """Changes with every heartbeat."""
    connected: bool = False
    requested_mode: RequestedMode = ""


@dataclass(frozen=True, slots=True)
class Life:
    """One run of the daemon."""

    age: float = 0
    silence: float = 0
    served: bool = False
    hung: bool = False


@dataclass(frozen=True, slots=True)
class State:
    mode: Mode = "standby"
    life: Life | None = None
    beat: int = 0
    crashes: int = 0
    cooldown: float = 0
    waited: float = 0
    cause: Cause = ""
    missed: bool = False
    """The admins know that the daemon is away, and are owed word of its return."""

    @property
    def holds_connection(self) -> bool:
        return self.mode in ("takeover", "safe")


def decide(state: State, seen: Seen, limits: Limits) -> tuple[State, Action]:
    # A long gap means that the machine slept, and the daemon with it.
    elapsed, has_beaten = min(max(seen.elapsed, 0), 2 * limits.poll), seen.beat != state.beat
    life = state.life or (None if seen.daemon == "absent" else Life())
    if life:
        silence = 0 if has_beaten else life.silence + elapsed
        served = life.served or (has_beaten and seen.connected)
        life = replace(life, age=life.age + elapsed, silence=silence, served=served)
    state = replace(state, life=life, beat=seen.beat, waited=state.waited + elapsed)
    if life and seen.daemon != "absent":
        return _watch(state, life, seen, limits)
    fresh = State(beat=state.beat, missed=state.missed, cause=state.cause)
    if seen.requested_mode == "stop":
        return State("stopped", beat=state.beat), ""
    if seen.requested_mode == "restart":
        return fresh, "reload"
    if seen.requested_mode == "safe":
        return replace(fresh, mode="safe", missed=True), ""
    if seen.requested_mode == "start" or state.mode in ("safe", "stopped"):
        return _launch(replace(fresh, cause=""))
    if life:
        return _mourn(state, life, limits)
    return _launch(state) if state.waited >= state.cooldown else (state, "")


def _watch(state: State, life: Life, seen: Seen, limits: Limits) -> tuple[State, Action]:
    started_by_hand = state.mode == "safe"
    if seen.daemon == "present":
        state = replace(state, mode="standby")
    if seen.requested_mode in ("stop", "restart", "safe") and not started_by_hand:
        return state, "stop"
    if life.silence >= limits.hung_after:
        return replace(state, life=replace(life, hung=True)), "kill"
    if life.served and life.age >= STABLE_SECONDS:
        state = replace(state, crashes=0, cooldown=0, cause="")
    if life.served and state.missed and not state.crashes:
        return replace(state, missed=False, cause=""), "announce"
    return state, ""


def _mourn(state: State, life: Life, limits: Limits) -> tuple[State, Action]:
    state = replace(state, life=None, crashes=state.crashes + 1, waited=0)
    if state.crashes < (CRASH_LOOP if life.served else FAILED_STARTS):
        return _launch(state)
    cause: Cause = "hung" if life.hung else "crash_loop" if life.served else "cannot_start"
    cooldown = min(LONGEST_COOLDOWN, max(5 * limits.poll, 2 * state.cooldown))
    return replace(state, mode="takeover", cause=cause, cooldown=cooldown, missed=True), ""


def _launch(state: State) -> tuple[State, Action]:
    return replace(state, life=Life()), "launch"
