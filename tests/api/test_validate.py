import pytest

import botbench

SQUARE = [[0, 1, 9, 1], [1, 0, 1, 9], [9, 1, 0, 1], [1, 9, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "[0, 1, 2, 3]",
        "\ufeff0 1\r\n2, 3  # the ring\r\n",
        "NAME : ring\nTYPE : TOUR\nTOUR_SECTION\n1\n2\n3\n4\n-1\nEOF\n",
    ],
)
def test_reads_tours_as_tools_write_them(tmp_path, text):
    (tmp_path / "tour.txt").write_text(text, "utf-8")
    assert botbench.validate(SQUARE, tmp_path / "tour.txt").cost == 4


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
