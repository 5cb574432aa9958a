from botbench.core.survey import known_map
from botbench.sim.episode import Participant, play_episode
from botbench.sim.journal import row_count, shared_journal
from botbench.sim.protocol import Jump, Respawn
from botbench.sim.world import World
from tests.sim.levels import room


class Scripted:
    def __init__(self, *commands):
        self.commands = iter(commands)

    def start(self, known_map, seed):
        pass

    def act(self, observation):
        return next(self.commands)


def test_another_reader_has_the_samples_and_events_while_the_writer_is_still_open(tmp_path):
    world, path = World(room(drain=50)), tmp_path / "journal"
    bots = [Scripted(Jump(), None, Respawn()), Scripted(*[None] * 6)]
    participants = [Participant(number, bot, world.join()) for number, bot in enumerate(bots)]
    with shared_journal(path, 2 * row_count(1.5, 0.25)) as reader, shared_journal(path) as writer:
        options = {"seconds": 1.5, "interval": 0.25, "seed": 0, "on_fault": lambda *fault: None}
        play_episode(world, known_map(world.level), participants, journal=writer, **options)
        ends = [[(round(e.time, 3), e.detail) for e in reader.events_of(bot)] for bot in (0, 1)]
        assert ends == [[(0.5, "respawn")], [(1, "drain")]]
        assert reader.rows_of(0)["airborne"].tolist() == [0, 1, 1, 0]
        assert [reader.rows_of(bot)["deaths"][-1] for bot in (0, 1)] == [0, 1]
