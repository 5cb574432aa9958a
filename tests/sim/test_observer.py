import pytest

from botbench.sim.observer import Observer, Odometer, Sample, file_stems


def test_keeps_one_row_an_interval_and_writes_a_table_and_a_chart(tmp_path):
    observer = Observer("lava", interval=0.3)
    for tick in range(10):
        observer.note("$a^$", Sample(tick * 0.1, 100 - tick, 0, tick * 44, 0, 1, 0, 0, 0))
    (table,) = observer.write(tmp_path)
    assert table.read_bytes().decode().split("\n") == [
        "Time,Health,Deaths,Distance,Score,Islands",
        "0,100,0,0.00,0,1",
        "0.3,97,0,132.00,0,1",
        "0.6,94,0,264.00,0,1",
        "0.9,91,0,396.00,0,1",
        "",
    ]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_names_stay_in_the_folder_and_apart():
    names = ["../../up", "C:\\up", "Tour", "tour", "", "NUL", "Žofia", "x" * 999]
    assert file_stems(names) == ["up", "C_up", "Tour", "tour-2", "bot", "NUL-2", "Žofia", "x" * 64]


def test_the_odometer_skips_respawns_and_counts_islands_once():
    odometer = Odometer([(0, 0, 0, 100, 100, 64), (300, 0, 0, 400, 100, 64)])
    odometer.sample(0, (50, 50, 64), 100, 0, 0)
    assert odometer.sample(1, (350, 50, 99), 100, 0, 0).islands == 1
    odometer.sample(2, (420, 50, 64), 100, 0, 0)
    last = odometer.sample(3, (50, 50, 64), 100, 1, 0)
    assert (last.distance, last.islands) == (pytest.approx(370), 2)
