"""Episodes in the test's own process."""

from random import Random

from botbench.core.survey import known_map
from botbench.sim.protocol import as_commands
from botbench.sim.world import World


def episode(level, bot, seconds, seed=0, lag=0.0, until=None, jitter=0.0):
    """Every observation that the bot got. Commands arrive after `lag`, and up to `jitter` more."""
    world = World(level, seed)
    player = world.join()
    bot.start(known_map(level), seed)
    seen, random = [], Random(seed)
    while world.time < seconds and not (until and seen and seen[-1].happened(until)):
        seen.append(player.observe())
        commands = as_commands(bot.act(seen[-1]))
        if lag or jitter:
            world.step(lag + random.uniform(0, jitter))
        for command in commands:
            player.command(command)
        world.run_until(len(seen) * 0.25)
    return seen


def events(seen, kind):
    return [event for observation in seen for event in observation.events if event.kind == kind]
