import pytest

from botbench.bots.tour import Tour
from botbench.core.survey import known_map
from botbench.generators.catalog import make_level
from botbench.sim.episode import Participant, play_episode
from botbench.sim.journal import Journal, journal_bytes, row_count, shared_journal
from botbench.sim.observer import Sample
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


class CountedTour(Tour):
    decisions = 0

    def act(self, observation):
        self.decisions += 1
        return super().act(observation)


class WakefulTour(CountedTour):
    idle_until = 0


@pytest.mark.parametrize("settings", [{}, {"LevelHeight": 2, "NumPools": 10, "DamagePerSec": 2}])
def test_leaving_out_idle_decisions_changes_no_sample_or_event(settings):
    level, records = make_level("maze", settings), []
    bots = CountedTour(), WakefulTour()
    for bot in bots:
        world, journal = World(level), Journal(bytearray(journal_bytes(row_count(200.1, 0.25))))
        options = {"seconds": 200.1, "interval": 0.25, "seed": 0, "on_fault": pytest.fail}
        play_episode(
            world, known_map(level), [Participant(0, bot, world.join())], journal=journal, **options
        )
        records.append((journal.rows_of(0)[list(Sample._fields)].tolist(), journal.events_of(0)))
    assert records[0] == records[1]
    assert bots[0].decisions < 0.6 * bots[1].decisions
