import csv

from botbench.experiments.reporting.tables import Table, write_csv
from botbench.experiments.results.columns import NOTHING, TIME, Column


def test_names_stay_text_in_latex():
    table = Table("A\ntitle", ["Name", "5%"], [["[a]_b & \\input{c}\n$#", "~^<"]])
    assert table.as_latex().splitlines() == [
        "% A title.",
        r"\begin{tabular}{lr}",
        r"\hline",
        r"Name & 5\% \\",
        r"\hline",
        r"{[}a{]}\_b \& \textbackslash{}input\{c\} \$\# & "
        r"\textasciitilde{}\textasciicircum{}\textless{} \\",
        r"\hline",
        r"\end{tabular}",
    ]


def test_a_csv_has_plain_numbers_and_no_formulas(tmp_path):
    time = Column("seconds", "Time", TIME).format(0.0123456)
    write_csv(tmp_path / "t.csv", ["Name", "@Time", "Cost"], [[" =1+1", time, NOTHING]])
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert time == "12.3 ms"
    assert rows == [["format", "Name", "'@Time", "Cost"], ["1", "' =1+1", "0.0123456", ""]]


def test_each_part_of_a_wide_table_has_the_rows_names():
    numbers = [f"{number:08}" for number in range(20)]
    parts = list(Table("", ["Rank", "Bot", *numbers], [["1", "mine", *numbers]]).split(100))
    assert [part.rows[0][:2] for part in parts] == [["1", "mine"]] * 3
    assert [cell for part in parts for cell in part.rows[0][2:]] == numbers
