import asyncio

from benchmarks.classroom import simulate_class


def test_concurrent_sessions_each_show_their_own_attack(server):
    """Each simulated session checks every step against its own target, and for exceptions."""
    assert (
        len(
            asyncio.run(
                simulate_class(
                    server, has_load=False, session_count=8, step_count=2, interval_seconds=0
                )
            )
        )
        == 16
    )


def test_concurrent_sessions_each_show_their_own_challenge(server):
    simulation = simulate_class(
        server,
        has_load=False,
        session_count=4,
        step_count=2,
        interval_seconds=0,
        plays_challenges=True,
    )
    assert len(asyncio.run(simulation)) == 8
