"""Episodes in the test's own process."""

from botbench.core.survey import known_map
from botbench.sim.protocol import as_commands
from botbench.sim.world import World


def episode(level, bot, seconds, seed=0, lag=0.0, until=None):
    """Every observation that the bot got. Its commands take `lag` seconds to arrive."""
    world = World(level, seed)
    player = world.join()
    bot.start(known_map(level), seed)
    seen = []
    while world.time < seconds and not (until and seen and seen[-1].happened(until)):
        seen.append(player.observe())
        commands = as_commands(bot.act(seen[-1]))
        if lag:
            world.step(lag)
        for command in commands:
            player.command(command)
        world.run_until(len(seen) * 0.25)
    return seen


def events(seen, kind):
    return [event for observation in seen for event in observation.events if event.kind == kind]
