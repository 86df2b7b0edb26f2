"""The guardian's decisions, without processes."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from dsh_lark.guardian.machine import LONGEST_COOLDOWN, Limits, Seen, State, decide

LIMITS = Limits(poll=2, hung_after=30)
sights = st.builds(
    Seen,
    elapsed=st.floats(-1e6, 1e6),
    daemon=st.sampled_from(["absent", "starting", "present"]),
    beat=st.integers(0, 2),
    connected=st.booleans(),
    requested_mode=st.sampled_from(["", "", "", "start", "stop", "restart", "safe"]),
)


@given(st.lists(sights, max_size=60))
def test_the_rules_hold_whatever_is_seen(history):
    state = State()
    for seen in history:
        state, action = decide(state, seen, LIMITS)
        assert not (seen.daemon == "present" and state.holds_connection)
        assert action != "launch" or (seen.daemon == "absent" and seen.requested_mode not in ("stop", "safe"))
        assert state.cooldown <= LONGEST_COOLDOWN


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6))
def test_sleep_and_clock_jumps_raise_no_alarm(jumps):
    state, _ = decide(State(), Seen(0, "present", 1, True), LIMITS)
    for jump in jumps:
        state, action = decide(state, Seen(jump, "present", 1, True), LIMITS)
        assert action == ""


def test_retries_slow_down_and_never_stop():
    state, launches = State(), []
    for second in range(2000):
        state, action = decide(state, Seen(1, "absent"), LIMITS)
        launches += [second] * (action == "launch")
    gaps = [later - earlier for earlier, later in pairwise(launches)]
    assert gaps[:9] == [1, 11, 21, 41, 81, 161, 301, 301, 301]
    assert (state.mode, state.cause) == ("takeover", "cannot_start")


def test_crashes_far_apart_are_no_loop():
    state = State()
    for beat in range(1, 400):
        state, _ = decide(state, Seen(2, "present" if beat % 40 else "absent", beat, True), LIMITS)
        assert state.mode == "standby"
