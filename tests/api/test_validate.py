import pytest

import botbench

SQUARE = [[0, 1, 9, 1], [1, 0, 1, 9], [9, 1, 0, 1], [1, 9, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "[0, 1, 2, 3]",
        "\ufeff0 1\r\n2, 3  # the ring\r\n",
        "NAME : ring\nTYPE : TOUR\nTOUR_SECTION\n1\n2\n3\n4\n-1\nEOF\n",
        "TOUR_SECTION\n1 3 2 4 -1\n1 2 3 -1\n1 2 3 4 -1\n-1",
        "4\n1 2 3 4",
        "TYPE: TOUR\rTOUR_SECTION\r1 2 3 4 -1\rEOF\r",
        "4 4\n0 1 1\n1 2 1\n2 3 1\n3 0 1\n",
        "1 2 3 4",
        "0 -> 1 -> 2 -> 3 -> 0",
        "[0 1 2 3]",
        "0.0e+00\n1.0e+00\n2.0e+00\n3.0e+00\n",
        '{"plan": null}\n{"plan": [0, 2, 1, 3]}\n{"plan": [0, 1, 2, 3]}\n',
    ],
)
def test_reads_tours_as_tools_write_them(tmp_path, text):
    (tmp_path / "tour.txt").write_text(text, "utf-8")
    assert botbench.validate(SQUARE, tmp_path / "tour.txt").cost == 4


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (("a", "b b", "c", "d"), "a\nb b\nc\nd"),
        (("5", "7", "9", "11"), "TOUR_SECTION\n5 7 9 11 -1"),
    ],
)
def test_a_tour_may_name_its_cities(tmp_path, names, text):
    (tmp_path / "tour.txt").write_text(text)
    assert botbench.validate(botbench.TourProblem(SQUARE, names), tmp_path / "tour.txt").cost == 4


@pytest.mark.parametrize("text", ["", "0 1 2", "0 1 2 2", "0 1 2 4", "3\n0 1 2 3 0", "0 1 2 3 1"])
def test_a_faulty_tour_stays_invalid(tmp_path, text):
    (tmp_path / "tour.txt").write_text(text)
    assert not botbench.validate(SQUARE, tmp_path / "tour.txt")


def test_an_empty_file_is_called_empty(tmp_path):
    (tmp_path / "tour.txt").write_text("\n")
    assert botbench.validate(SQUARE, tmp_path / "tour.txt").message == "the file is empty"


def test_a_word_in_a_tour_is_bad_input(tmp_path):
    (tmp_path / "tour.txt").write_text("0 1\ntwo 3")
    with pytest.raises(botbench.InputError, match=r"tour\.txt: line 2: 'two'"):
        botbench.validate(SQUARE, tmp_path / "tour.txt")


def test_finds_the_graph_that_a_plan_is_for():
    level = botbench.generate("water")
    with botbench.Planner(budget=60) as planner:
        plan = planner.plan(botbench.load_problem(level, "full")).plan
    assert botbench.validate(level, plan).graph == "full"
    assert not botbench.validate(level, plan, graph="contracted")
